import { groupBy } from '../../../shared/group-by';
import type { Judgement } from '../../../shared/verdict';
import { parentOf } from '../../node/model/ancestry';
import { keyOf, sessionKeyOf } from '../../node/model/process-keys';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import type { Wanted } from '../fleet';
import type { Excerpt } from './protocol';

type Processes = NodeSnapshot['processes'];

export function withKeys(processes: Processes, keys: Iterable<string>): Process[] {
  return [...keys].flatMap((key) => {
    const process = processes.get(Number.parseInt(key));
    return process && keyOf(process) === key ? [process] : [];
  });
}

/** The suspects and what is wanted, with the descendants and the ancestors of each. */
export function processesToShow(
  processes: Processes,
  suspects: readonly Process[],
  wanted: Wanted,
): Process[] {
  const all = [...processes.values()];
  if (wanted.all) return all;
  const sessions = new Set(wanted.sessions);
  const inSessions = sessions.size > 0 ? all.filter((process) => sessions.has(sessionKeyOf(process))) : [];
  const shown = new Set([...suspects, ...withKeys(processes, wanted.keys), ...inSessions]);
  const childrenOf = groupBy(all, ({ ppid }) => ppid);
  for (const { pid } of shown) for (const child of childrenOf.get(pid) ?? []) shown.add(child);
  for (const process of shown) shown.add(parentOf(processes, process) ?? process);
  return all.filter((process) => shown.has(process));
}

export function excerptOf(
  snapshot: NodeSnapshot,
  judgements: ReadonlyMap<Process, Judgement>,
  shown: readonly Process[],
): Omit<Excerpt, 'origins' | 'wanted' | 'carried'> {
  const { ownPids, otherConsoles, userNames, groupNames, listedNames, containers } = snapshot;
  const containerIds = new Set(shown.map(({ container }) => container?.id));
  return {
    processes: new Map(shown.map((process) => [process.pid, process])),
    judgements: new Map(
      shown.flatMap((process) => {
        const judgement = judgements.get(process);
        return judgement ? [[process, judgement]] : [];
      }),
    ),
    containers: new Map([...containers].filter(([id]) => containerIds.has(id))),
    ownPids,
    otherConsoles,
    userNames,
    groupNames,
    listedNames,
  };
}
