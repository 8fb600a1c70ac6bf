import type { Offence } from '../../../../shared/contract/limits';
import { describeCaps } from '../../../../shared/limits';
import type { Actions } from '../actions';
import { ESCALATION_OPERATOR } from './escalation';
import type { Limits } from './limits';

const MINUTE = 60_000;
const GIB = 2 ** 30;

/** For the demo: limits the owner of the busiest rogue in a login, and gives them a past that led to it. */
export async function makeUpLimit({ context, state }: Actions, limits: Limits): Promise<void> {
  const { fleet, clock } = context;
  await fleet.settle();
  if (limits.list().some(({ until }) => until > clock.now())) return;
  const [busiest] = [...fleet.nodes.values()]
    .flatMap((node) => node.rogues.map((rogue) => ({ node, rogue, cpu: rogue.cpuPercent ?? 0 })))
    .filter(({ rogue }) => rogue.container?.kind === 'user')
    .sort((a, b) => b.cpu - a.cpu);
  if (!busiest) return;
  const { node, rogue, cpu } = busiest;
  const { user, host } = node.view(rogue);
  const allowance = { cpuPercent: Math.max(10, Math.round(cpu / 20) * 10), memoryBytes: null };
  const caps = { cpuPercent: 0.8 * allowance.cpuPercent, memoryBytes: null };
  const reason = `${user} stayed over the allowance of ${describeCaps(allowance)} on ${host} for 10m`;
  const offence = (step: number, action: string, at: number): Offence => {
    const use = Array.from({ length: 61 }, (_, index) => ({
      at: at - (60 - index) * (MINUTE / 3),
      cpuPercent: Math.round(cpu * (index < 30 ? 0.1 : 0.95) * (1 + 0.06 * Math.sin(index * step))),
      memoryBytes: index < 30 ? GIB / 4 : rogue.rssBytes,
    }));
    return { at, host, step, action, reason, allowance, use };
  };
  const now = clock.now();
  const until = now + 30 * MINUTE;
  const offences = [
    offence(2, `limit to ${describeCaps(caps)} for 30m`, now),
    offence(1, 'notify', now - 95 * MINUTE),
  ];
  state.put('standing', [[user, { user, step: 2, until, shadow: false, offences }]]);
  await limits.impose({ node, user, caps, until, operator: ESCALATION_OPERATOR, reason, automatic: true });
}
