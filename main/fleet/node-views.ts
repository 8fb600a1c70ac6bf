import type { Host } from '../../shared/host';
import { formatProcessId, type ProcessView } from '../../shared/process';
import type { Judgement } from '../../shared/verdict';
import { figuresOf } from '../node/model/plain-process';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import { ownerOf } from '../rules/owners';
import type { JudgedNode } from './judged-node';

const GONE: Judgement = {
  verdict: 'unknown',
  reason: 'unreadable',
  explanation: 'It is no longer seen.',
  job: null,
  flags: [],
};

export function processIdOf(host: Host, { facts }: NodeSnapshot, { pid, startTicks }: Process): string {
  return formatProcessId({ host: host.name, bootId: facts.bootId, pid, startTicks });
}

export function processView(node: JudgedNode, snapshot: NodeSnapshot, process: Process): ProcessView {
  const { uid, name } = process;
  return {
    id: node.idOf(process),
    host: node.host.name,
    pid: process.pid,
    ppid: process.ppid,
    uid,
    user: uid === null ? '?' : ownerOf(snapshot, uid).name,
    name,
    // As ps shows a process that has no arguments to read.
    args: process.args ? node.mask(process.args) : `[${name}]`,
    state: process.state,
    nice: process.nice,
    ageSeconds: Math.max(0, Math.round(snapshot.uptimeSeconds - process.startSeconds)),
    container: process.container?.id ?? null,
    ...figuresOf(process),
    gpus: process.gpus,
    ...(node.judgements.get(process) ?? GONE),
  };
}

/** With its secrets, for a live screen. The gate masks these for those who may only look. */
export function unmaskedView(node: JudgedNode, process: Process): ProcessView {
  const view = node.view(process);
  return process.args ? { ...view, args: process.args } : view;
}
