import { InvalidArgumentError } from 'commander';
import type { EnforcementStatus } from '../../shared/contract/enforcement';
import type { FleetSummary } from '../../shared/contract/fleet';
import { clusterGaps } from '../../shared/coverage';
import { plural } from '../../shared/format';

export const STATUS_CODES = { OK: 0, WARNING: 1, CRITICAL: 2, UNKNOWN: 3 } as const;
export type Status = keyof typeof STATUS_CODES;

export interface Range {
  text: string;
  alerts(value: number): boolean;
}

/** `[@][START:][END]`: it alerts outside the range, or with `@` inside it. A START of `~` has no bound. */
export function parseRange(text: string): Range {
  const [whole, inside, start = '0', end] =
    /^(@)?(?:(~|-?\d+(?:\.\d+)?):)?(-?\d+(?:\.\d+)?)?$/.exec(text) ?? [];
  const [least, most] = [start === '~' ? -Infinity : Number(start), Number(end ?? Infinity)];
  if (whole === undefined || !/[\d~]/.test(text) || least > most) {
    throw new InvalidArgumentError('Give a range such as 5, 1:10 or @1:10.');
  }
  return { text, alerts: (value) => (value >= least && value <= most) === (inside !== undefined) };
}

/** A bar would begin the performance data. */
export function withoutBars(text: string): string {
  return text.replaceAll('|', '¦');
}

export function statusLine(status: Status, text: string): string {
  return `RACKWARDEN ${status} - ${withoutBars(text)}`;
}

function gapsIn({ nodeCount, states, partlyVisible, undecided, schedulers }: FleetSummary): string[] {
  return [
    nodeCount > states.live && `${plural(nodeCount - states.live, 'node')} not read`,
    partlyVisible > 0 && `${plural(partlyVisible, 'node')} partly visible`,
    undecided > 0 && `${plural(undecided, 'process')} unknown`,
    ...schedulers.map(({ label, state }) => state !== 'complete' && `${label} ${state}`),
  ].filter((gap) => gap !== false);
}

/** A cluster that could not be read in full is never OK. */
export function assess(
  summary: FleetSummary,
  breaker: EnforcementStatus['breaker'],
  { warning, critical }: { warning: Range; critical?: Range },
  otherGaps: readonly string[] = [],
): { status: Status; line: string } {
  const { nodeCount, states, counts, nodesWithRogues, undecided, rogueHoldings, exemptSelf } = summary;
  const rogues = states.live === 0 ? null : counts.rogue;
  const alerts = (range?: Range): boolean => rogues !== null && range?.alerts(rogues) === true;
  const gaps = [...otherGaps, ...clusterGaps(summary), ...gapsIn(summary)];
  let status: Status = gaps.length > 0 ? 'UNKNOWN' : 'OK';
  if (alerts(warning)) status = 'WARNING';
  if (alerts(critical) || breaker) status = 'CRITICAL';

  const finding = rogues
    ? `${plural(rogues, 'rogue process')} on ${nodesWithRogues} of ${plural(nodeCount, 'node')}`
    : `no rogues on ${states.live} of ${plural(nodeCount, 'node')}`;
  const text = [
    ...(breaker ? [`automatic action is halted: ${breaker.cause}`] : []),
    ...(rogues === null ? [] : [finding]),
    ...gaps,
    ...(status === 'OK' ? exemptSelf.map((account) => `${account} is exempt`) : []),
  ];
  const measured = (value: number, unit = ''): string =>
    rogues === null ? 'U' : `${Math.round(value)}${unit}`;
  const figures = [
    `rogues=${measured(counts.rogue)};${warning.text};${critical?.text ?? ''};0`,
    `rogue_cpu=${measured(rogueHoldings.cpuPercent, '%')};;;0`,
    `rogue_memory=${measured(rogueHoldings.rssBytes, 'B')};;;0`,
    `rogue_gpus=${measured(rogueHoldings.gpus)};;;0`,
    `unknown=${measured(undecided)};;;0`,
    `nodes_live=${states.live};;;0;${nodeCount}`,
  ];
  return { status, line: `${statusLine(status, text.join('; '))} | ${figures.join(' ')}` };
}
