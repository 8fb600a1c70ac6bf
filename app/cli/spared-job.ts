import type { Selection } from '../../shared/contract/reap';
import { plural } from '../../shared/format';
import { groupBy } from '../../shared/group-by';
import { foldHostList } from '../../shared/hosts/hostlist';
import type { Cluster } from './with-cluster';

const MAX_REASONS = 3;
/** How the rules explain a verdict that rests on the grace. */
const IN_GRACE = /may still be clearing up|within the grace|perhaps only just/;
const ADVICE =
  'Try again once KillWait and jobEndGrace have passed; `rackwarden epilog` does not wait for them';

/** What a reap by job passes over because it is not rogue, so that "no rogue matches" is not read as "clean". */
export async function sparedOfJob(
  { call }: Pick<Cluster, 'call'>,
  selection: Selection,
): Promise<string | null> {
  if (selection.kind !== 'rogues' || selection.job === undefined) return null;
  const { job, user, hosts, where = '' } = selection;
  const terms = Object.entries({ job, user, host: hosts }).flatMap(([field, value]) =>
    value === undefined ? [] : `${field}:"${value}"`,
  );
  const query = [...terms, 'verdict:managed,reserved,unknown', where].join(' ');
  // The reap matters more than this note.
  const page = await call('processes.search', { query }).catch(() => null);
  if (!page || page.total === 0) return null;
  const reasons = [...groupBy(page.rows, ({ explanation }) => explanation)]
    .slice(0, MAX_REASONS)
    .map(([why, views]) => `${foldHostList(new Set(views.map(({ host }) => host)))}: ${why}`);
  const left = `left alone: ${plural(page.total, 'process')} of job ${job}`;
  return page.rows.some(({ explanation }) => IN_GRACE.test(explanation))
    ? [`${left}, still within the grace`, ...reasons, ADVICE].join('\n')
    : [`${left}, not rogue`, ...reasons].join('\n');
}
