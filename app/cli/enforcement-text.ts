import type { EnforcementStatus } from '../../shared/contract/enforcement';
import { formatDateTime, plural } from '../../shared/format';

const who = ({ pid, user, host }: { pid: number; user: string; host: string }): string =>
  `${pid} of ${user} on ${host}`;

function serviceLines({ mode, service, waitingFor }: EnforcementStatus): string[] {
  if (!service) return mode === 'off' ? [] : ['No service is running on these nodes, so no rule is applied'];
  const { cluster, pid, policyFile, readOnly } = service;
  const terms = [
    `PID ${pid}`,
    policyFile ?? 'no policy of its own',
    ...(readOnly ? ['read-only, so it applies no rule'] : []),
  ];
  return [
    `Service: ${cluster} (${terms.join(', ')})`,
    ...(waitingFor === null ? [] : [`It is waiting for ${waitingFor}`]),
  ];
}

export function statusLines(status: EnforcementStatus): string[] {
  const { mode, rules, breaker, warnings, reprieves, paused, respawns, maintenance } = status;
  return [
    `Automatic action: ${mode}`,
    ...serviceLines(status),
    ...rules.map(({ name, action }) => `Rule: ${name} (${action})`),
    ...(breaker ? [`HALTED since ${formatDateTime(breaker.at)}: ${breaker.cause}`] : []),
    ...maintenance.map(({ host, reason }) => `Maintenance: ${host}: ${reason}`),
    ...warnings.map(
      (each) => `Warned: ${who(each)}, until ${formatDateTime(each.deadline)} (request ${each.requestId})`,
    ),
    ...reprieves.map((each) => {
      const howLong = each.until === null ? 'for as long as it runs' : `until ${formatDateTime(each.until)}`;
      return `Spared by ${each.operator}: ${who(each)}, ${howLong} (${each.processId})`;
    }),
    ...paused.map(
      (each) =>
        `Paused by ${each.operator}: ${who(each)}, since ${formatDateTime(each.at)} (${each.processId})`,
    ),
    ...respawns.map(
      ({ host, user, args, times, restartedBy }) =>
        `Came back: ${args} of ${user} on ${host}, after ${plural(times, 'reap')}, restarted by ${restartedBy}`,
    ),
  ];
}
