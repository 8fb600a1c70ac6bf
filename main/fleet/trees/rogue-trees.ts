import type { Holdings } from '../../../shared/node';
import type { Process } from '../../node/model/snapshot';
import { ownersIn } from '../../rules/owners';
import { isShell, programOf } from '../../rules/programs';
import type { JudgedNode } from '../judged-node';
import { commandOf } from './process-command';
import { descendantsOf, forestOf } from './process-forest';
import { rogueHoldingsOn } from './rogue-holdings';

/** Rogues of one owner on one node that are joined by parentage. */
export interface ProcessTree {
  root: Process;
  /** The member that holds most, and so names the tree. */
  lead: Process;
  /** Parents first. */
  members: Process[];
  user: string;
  command: string;
  holdings: Holdings;
}

const CARRIERS =
  /^(?:sshd(?:-session)?|tmux|screen|SCREEN|systemd|\(sd-pam\)|nohup|timeout|time|conmon|containerd-shim.*|appinit|(?:Apptainer|Singularity) .*)$/;

/** By CPU time and not by rate, so that a tree keeps its name from frame to frame. */
function weightOf(process: Process): number {
  const use = process.gpus.length * 1e9 + process.cpuSeconds + process.rssBytes / 1e7;
  return isShell(process) || CARRIERS.test(programOf(process)) ? use / 100 : use;
}

export function leadOf(members: readonly Process[]): Process {
  return members.reduce((most, member) => (weightOf(member) > weightOf(most) ? member : most));
}

/** As rules see them: what has a caution stays, so it is no part of what they take, nor its root. */
export function ruleTreesOf(node: JudgedNode): ProcessTree[] {
  return treesOf(node, (process) => node.judgements.get(process)?.caution !== undefined);
}

export function rogueTreesOf(node: JudgedNode): ProcessTree[] {
  return treesOf(node, () => false);
}

function treesOf(node: JudgedNode, isApart: (process: Process) => boolean): ProcessTree[] {
  const { snapshot, rogues } = node;
  if (snapshot === null || rogues.length === 0) return [];
  const ownerOf = ownersIn(snapshot);
  const holdingsOf = rogueHoldingsOn(node);
  const userOf = (process: Process): string => ownerOf(process)?.name ?? '';
  return forestOf(
    rogues,
    (child, parent) => userOf(child) === userOf(parent) && isApart(child) === isApart(parent),
  )
    .filter(({ parent }) => parent === null)
    .map((branch) => {
      const members = descendantsOf(branch).map(({ process }) => process);
      const lead = leadOf(members);
      return {
        root: branch.process,
        lead,
        members,
        user: userOf(lead),
        command: commandOf(lead, node.mask),
        holdings: holdingsOf(members),
      };
    });
}
