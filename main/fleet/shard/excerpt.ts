import { groupBy } from '../../../shared/group-by';
import { isShortLived } from '../../../shared/short-lived';
import type { Judgement } from '../../../shared/verdict';
import { parentOf } from '../../node/model/ancestry';
import type { NodeModel } from '../../node/model/node-model';
import { plainProcess } from '../../node/model/plain-process';
import type { TrackedProcess } from '../../node/model/process-columns';
import { keyOf, sessionKeyOf } from '../../node/model/process-keys';
import type { Process } from '../../node/model/snapshot';
import type { Wanted } from '../fleet';
import type { Excerpt } from './protocol';

type Processes = ReadonlyMap<number, TrackedProcess>;

export function withKeys(processes: Processes, keys: Iterable<string>): TrackedProcess[] {
  return [...keys].flatMap((key) => {
    const process = processes.get(Number.parseInt(key));
    return process && keyOf(process) === key ? [process] : [];
  });
}

/** A reap takes such a process along if it proves to be a suspect's orphan. */
function awaitingBeside(suspects: readonly Process[], all: readonly TrackedProcess[]): TrackedProcess[] {
  const sessions = new Set(suspects.map(({ session }) => session));
  return all.filter((each) => each.judgement?.reason === 'awaiting-evidence' && sessions.has(each.session));
}

/** Their use counts towards their owner's short-lived processes. */
function youngBeside(suspects: readonly Process[], all: readonly TrackedProcess[]): TrackedProcess[] {
  const owners = new Set(suspects.filter(isShortLived).map(({ uid }) => uid));
  return owners.size === 0
    ? []
    : all.filter(({ uid, judgement }) => judgement?.reason === 'too-young' && owners.has(uid));
}

/** The suspects and what is wanted, with the descendants and the ancestors of each. */
export function processesToShow(
  processes: Processes,
  suspects: readonly Process[],
  wanted: Wanted,
): TrackedProcess[] {
  const all = [...processes.values()];
  if (wanted.all) return all;
  const sessions = new Set(wanted.sessions);
  const inSessions = sessions.size > 0 ? all.filter((process) => sessions.has(sessionKeyOf(process))) : [];
  const shown = new Set<Process>([
    ...suspects,
    ...withKeys(processes, wanted.keys),
    ...inSessions,
    ...awaitingBeside(suspects, all),
    ...youngBeside(suspects, all),
  ]);
  const childrenOf = groupBy(all, ({ ppid }) => ppid);
  for (const { pid } of shown) for (const child of childrenOf.get(pid) ?? []) shown.add(child);
  for (const process of shown) shown.add(parentOf(processes, process) ?? process);
  return all.filter((process) => shown.has(process));
}

export function excerptOf(
  model: NodeModel,
  shown: readonly TrackedProcess[],
): Omit<Excerpt, 'origins' | 'wanted' | 'carried'> {
  const { ownPids, otherConsoles, userNames, groupNames, listedNames } = model;
  const processes = new Map<number, Process>();
  const judgements = new Map<Process, Judgement>();
  for (const process of shown) {
    const copy = plainProcess(process);
    processes.set(copy.pid, copy);
    if (process.judgement) judgements.set(copy, process.judgement);
  }
  const containers = model.containerTable.views(new Set(shown.map(({ container }) => container?.id)));
  return { processes, judgements, containers, ownPids, otherConsoles, userNames, groupNames, listedNames };
}
