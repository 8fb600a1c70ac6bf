import type { Judgement } from '../../shared/verdict';
import { parentOf } from '../node/model/ancestry';
import type { Process } from '../node/model/snapshot';
import { isClient, tiesIn, type Tie } from './job-ties';
import type { RuleContext } from './rule-context';

/** A program that only waits stays below these. */
const WAITING = { cores: 0.05, startUpSeconds: 2, bytes: 512 * 1024 ** 2 };
const USER_MANAGER = /\/user@\d+\.service\//;

interface Client extends Tie {
  process: Process;
}

function onlyWaits(
  { snapshot }: RuleContext,
  { cpuSeconds, startSeconds, rssBytes, gpus }: Process,
): boolean {
  const allowed = WAITING.startUpSeconds + WAITING.cores * (snapshot.uptimeSeconds - startSeconds);
  return cpuSeconds <= allowed && rssBytes <= WAITING.bytes && gpus.length === 0;
}

/** Those with a certain tie come first. */
function clientsIn(context: RuleContext, judgements: ReadonlyMap<Process, Judgement>): Client[] {
  const tieOf = tiesIn(context);
  const clients: Client[] = [];
  for (const process of context.snapshot.processes.values()) {
    if (!isClient(process)) continue;
    const owner = context.ownerOf(process);
    const verdict = judgements.get(process)?.verdict;
    const tie = owner && verdict !== 'managed' && verdict !== 'system' ? tieOf(process, owner) : null;
    if (tie && (tie.certain || onlyWaits(context, process))) clients.push({ ...tie, process });
  }
  return clients.sort((a, b) => Number(b.certain) - Number(a.certain));
}

/** The members of a pipeline have one parent and session, and start together. */
function pipelineOf({ uid, ppid, session, startSeconds }: Process, shift = 0): string {
  return `pipeline ${uid} ${ppid} ${session} ${Math.round(startSeconds) + shift}`;
}

/** Makes a look-up of the client that a process is, or whose end it could bring about. */
function dependantsIn(
  { snapshot }: RuleContext,
  clients: readonly Client[],
): (process: Process) => Client | undefined {
  const itself = new Map(clients.map((client) => [client.process.pid, client]));
  const above = new Map<Process, Client>();
  const beside = new Map<string, Client>();
  for (const client of clients) {
    const { process } = client;
    let ancestor = parentOf(snapshot.processes, process);
    for (; ancestor && !above.has(ancestor); ancestor = parentOf(snapshot.processes, ancestor))
      above.set(ancestor, client);
    const keys = [-1, 0, 1].map((shift) => pipelineOf(process, shift));
    // A user's systemd stops all its units when it ends.
    if (USER_MANAGER.test(process.cgroup ?? '')) keys.push(`manager ${process.uid}`);
    for (const key of keys) if (!beside.has(key)) beside.set(key, client);
  }
  return (process) =>
    itself.get(process.pid) ??
    above.get(process) ??
    itself.get(process.ppid) ??
    beside.get(
      process.cgroup?.endsWith('.service/init.scope') ? `manager ${process.uid}` : pipelineOf(process),
    );
}

/**
 * A job elsewhere ends with the client that waits for it here. This puts a caution on such clients and on what they
 * depend on. Anyone can name a process srun, so without a certain tie only processes that do next to nothing get one.
 */
export function cautionJobClients(
  context: RuleContext,
  suspects: Iterable<Process>,
  judgements: Map<Process, Judgement>,
): void {
  const candidates = [...suspects];
  if (!candidates.some((process) => judgements.get(process)?.verdict === 'rogue')) return;
  const clients = clientsIn(context, judgements);
  if (clients.length === 0) return;

  const dependantOf = dependantsIn(context, clients);
  for (const process of candidates) {
    const given = judgements.get(process);
    // One that is merely too young would be reaped with a rogue parent.
    if (given?.verdict !== 'rogue' && given?.reason !== 'too-young') continue;
    const client = dependantOf(process);
    if (!client || !(client.certain || onlyWaits(context, process))) continue;
    const { name, pid } = client.process;
    const who = client.process === process ? 'it' : `${name} (PID ${pid}) depends on it, and`;
    const fact = `${who} ${client.certain ? 'waits' : 'may be waiting'} for ${client.phrase}`;
    judgements.set(process, {
      ...given,
      job: given.reason === 'job-ended' ? given.job : (client.job ?? given.job),
      explanation: `${given.explanation}; ${fact}`,
      caution: `Ending it could end a job: ${fact}`,
    });
  }
}
