import type { AuditEntry, ReapAction, ReapPlan, ReapResult } from '../../shared/contract/reap';
import { formatCount, formatDuration, NOT_MEASURED, plural } from '../../shared/format';
import { groupBy } from '../../shared/group-by';
import { placeOf } from '../../shared/in-cluster';
import { PROCESS_TABLE, withClusterColumn } from './process-columns';
import { tableLines, type Column } from './table';

type Detailed = Pick<AuditEntry, 'detail'>;

/** "after TERM" fits beside its outcome; a sentence gets a line of its own. */
const SHORT_DETAIL = 16;

export function withShortDetail(outcome: string, { detail }: Detailed): string {
  return detail !== null && detail.length <= SHORT_DETAIL ? `${outcome} (${detail})` : outcome;
}

export function longDetail({ detail }: Detailed): string[] {
  return detail !== null && detail.length > SHORT_DETAIL ? [detail] : [];
}

const RESULT_TABLE: Column<ReapResult>[] = [
  { heading: 'NODE', text: (row) => row.host },
  { heading: 'PID', text: (row) => String(row.pid), alignRight: true },
  { heading: 'USER', text: (row) => row.user ?? NOT_MEASURED },
  { heading: 'OUTCOME', text: (row) => withShortDetail(row.outcome, row) },
  { heading: 'COMMAND', text: (row) => row.args ?? NOT_MEASURED },
];

function describeAction(action: ReapAction, what: string): string {
  switch (action.kind) {
    case 'terminate':
      return `end ${what} (TERM, then KILL after ${formatDuration(action.graceSeconds)})`;
    case 'kill':
      return `KILL ${what}`;
    case 'signal':
      return `send ${action.signal} to ${what}`;
    case 'renice':
      return `renice ${what} to ${action.nice}`;
    default:
      return `${action.kind} ${what}`;
  }
}

/** "end 3 processes on 2 nodes (TERM, then KILL after 5s)" */
export function describePlan({ targets }: ReapPlan, action: ReapAction, warnSeconds?: number): string {
  const nodes = new Set(targets.map(placeOf)).size;
  const deed = describeAction(action, `${plural(targets.length, 'process')} on ${plural(nodes, 'node')}`);
  return warnSeconds === undefined ? deed : `warn the owners, and in ${formatDuration(warnSeconds)} ${deed}`;
}

export function resultLines(results: readonly ReapResult[]): string[] {
  return results.length === 0
    ? []
    : [...tableLines(results, withClusterColumn(results, RESULT_TABLE), longDetail), ''];
}

export function planLines({ targets, skipped }: ReapPlan): string[] {
  return [
    ...(targets.length === 0 ? [] : [...tableLines(targets, withClusterColumn(targets, PROCESS_TABLE)), '']),
    ...(skipped.length === 0 ? [] : ['Left alone:', ...resultLines(skipped)]),
  ];
}

/** "3 gone, 1 spared" */
export function tally(results: readonly ReapResult[]): string {
  const counts = [...groupBy(results, ({ outcome }) => outcome)].map(
    ([outcome, alike]) => `${formatCount(alike.length)} ${outcome}`,
  );
  return counts.join(', ') || 'No rogue matches';
}
