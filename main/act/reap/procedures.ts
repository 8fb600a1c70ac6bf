import type { ReapAction } from '../../../shared/contract/reap';
import { UNPROVEN } from '../../../shared/remaining';
import type { NodeReap } from './node-reap';
import type { SeenTarget } from './reap-targets';

export type Procedure = (reap: NodeReap) => Promise<void>;

/** Freeing a large process's memory takes seconds. */
const DEATH_TIMEOUT_MS = 10_000;
const KILL_ROUNDS = 8;

function causeOfSurvival(state: string): string {
  return state === 'D'
    ? 'it is in uninterruptible sleep, as on dead storage or a hung driver; KILL takes effect if it wakes'
    : `it is still in state ${state}, ${DEATH_TIMEOUT_MS / 1000} s after KILL`;
}

/** Sends TERM to each member once, as it appears. Gives those still due when the grace period is over. */
async function askToEnd(
  reap: NodeReap,
  graceMs: number,
  hadTerm: (id: string) => boolean,
): Promise<SeenTarget[]> {
  const { clock } = reap.parts;
  const asked = new Set<string>();
  let deadline: number | undefined;
  let due = await reap.judge();
  while (due.length > 0 && (deadline === undefined || clock.monotonic() < deadline)) {
    const unasked = due.filter(({ member }) => !asked.has(member.id) && !hadTerm(member.id));
    await reap.send('signal TERM', unasked);
    for (const { member } of due) asked.add(member.id);
    deadline ??= clock.monotonic() + graceMs;
    const members = due.map(({ member }) => member);
    await reap.awaitEnd(members, deadline - clock.monotonic());
    due = await reap.judge();
  }
  return due;
}

async function kill(reap: NodeReap, firstDue: SeenTarget[]): Promise<void> {
  const { channel, family, auditWriter } = reap.parts;
  let due = firstDue;
  for (let round = 1; due.length > 0 && round <= KILL_ROUNDS; round++) {
    // More have appeared since the last KILL. A family that forks can outrun its verdicts unless it stands still.
    const forking =
      round > 1 ? due.filter(({ decision }) => decision.kind === 'act' && decision.breedsRogues) : [];
    if (forking.length > 0) {
      await reap.hold(forking);
      due = await reap.judge();
    }
    const killed = await reap.send('signal KILL', due);
    await channel.ask('release');
    for (const [member, state] of await reap.awaitEnd(killed, DEATH_TIMEOUT_MS)) {
      auditWriter.settle(member, 'survived', causeOfSurvival(state));
    }
    due = await reap.judge();
  }
  for (const { member } of due) {
    auditWriter.settle(
      member,
      'survived',
      `its family was still forking after ${KILL_ROUNDS} rounds of KILL`,
    );
  }
  for (const orphan of family.unproven()) auditWriter.settle(orphan, 'spared', UNPROVEN);
}

function applyOnce(command: string): Procedure {
  return async (reap) => {
    const reached = await reap.send(command, await reap.judge());
    for (const member of reached) reap.parts.auditWriter.settle(member, 'applied', command);
  };
}

export function takesDescendants(action: ReapAction): boolean {
  return action.kind !== 'signal';
}

/** `hadTerm` tells which processes got their TERM from an earlier request, and are not to get another. */
export function procedureFor(action: ReapAction, hadTerm: (id: string) => boolean = () => false): Procedure {
  switch (action.kind) {
    case 'terminate':
      return async (reap) => kill(reap, await askToEnd(reap, action.graceSeconds * 1000, hadTerm));
    case 'kill':
      return async (reap) => kill(reap, await reap.judge());
    case 'signal':
      return applyOnce(`signal ${action.signal}`);
    case 'pause':
      return applyOnce('signal STOP');
    case 'resume':
      return applyOnce('signal CONT');
    case 'renice':
      return applyOnce(`renice ${action.nice}`);
  }
}
