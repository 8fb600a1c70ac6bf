import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Leftover, LeftoverList } from '../../../shared/contract/leftovers';
import { formatAgo, formatCount, plural } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import { describeItem, formatSize, formatTotal, LEFTOVER_KINDS } from '../../../shared/leftovers';
import { EXIT } from '../exit-codes';
import { addFormatOptions, type FormatOptions } from '../format-options';
import { examples } from '../help';
import { once } from '../option-parsers';
import { print, printCsv, printJsonList, warnOnce } from '../output';
import { withClusterColumn } from '../process-columns';
import { type Column, fieldColumns, tableLines } from '../table';
import { addTargetOptions, type TargetOptions } from '../targets';
import { type Cluster, withCluster } from '../with-cluster';
import { warnAboutPolicy } from './policy';

interface LeftoversOptions extends TargetOptions, FormatOptions {
  user?: string;
}

const POLL_MS = 250;
const ITEMS_SHOWN = 3;

const COLUMNS: Column<Leftover>[] = [
  { heading: 'NODE', text: (row) => row.host },
  { heading: 'USER', text: (row) => row.user },
  { heading: 'TOTAL', text: formatTotal, alignRight: true },
  ...LEFTOVER_KINDS.map(({ kind, title, field }): Column<Leftover> => ({
    heading: title.startsWith('/') ? title : title.toUpperCase(),
    text: (row) => formatSize(row[field], !row.unmeasured.includes(kind)),
    alignRight: true,
  })),
  { heading: 'CHANGED', text: (row) => formatAgo(row.changedAt, Date.now()) },
  {
    heading: 'LARGEST',
    text: ({ items, itemCount }) =>
      [
        ...items.slice(0, ITEMS_SHOWN).map(describeItem),
        ...(itemCount > ITEMS_SHOWN ? [`${formatCount(itemCount - ITEMS_SHOWN)} more`] : []),
      ].join(', '),
  },
];

function commandLines(row: Leftover): string[] {
  const { user, command, withheld, items, itemCount } = row;
  const part = itemCount > items.length ? `, the largest ${items.length} of ${formatCount(itemCount)}` : '';
  const subject = `${user} on ${placeOf(row)}`;
  return command === null
    ? [`No command for ${subject}: ${withheld}`]
    : [`To remove those of ${subject}${part}, run there:`, `  ${command}`];
}

function listLines({ rows, bytes }: LeftoverList, isWhole: boolean): string[] {
  if (rows.length === 0) return [isWhole ? 'No leftovers' : 'None in sight; the rest is not known'];
  const size = formatSize(
    bytes,
    rows.every(({ unmeasured }) => unmeasured.length === 0),
  );
  const [users, nodes] = [new Set(rows.map(({ user }) => user)), new Set(rows.map(placeOf))];
  return [
    ...rows.flatMap(commandLines),
    '',
    ...tableLines(rows, withClusterColumn(rows, COLUMNS)),
    '',
    `Left by ${plural(users.size, 'user')} on ${plural(nodes.size, 'node')}: ${size}. Nothing was removed`,
  ];
}

async function readAfresh({ call }: Cluster, user: string | undefined): Promise<LeftoverList> {
  const { MAX_PAGE } = await import('../../../shared/contract/page');
  let { reading } = await call('leftovers.list', { again: true, limit: 0 });
  while (reading > 0) {
    await sleep(POLL_MS);
    ({ reading } = await call('leftovers.list', { limit: 0 }));
  }
  const list = await call('leftovers.list', { user, limit: MAX_PAGE });
  if (user !== undefined && list.total === 0) {
    // The name may be mistyped.
    const others = new Set((await call('leftovers.list', {})).rows.map((row) => row.user));
    if (others.size > 0)
      warnOnce(`nothing is listed for ${user}, but there is for ${[...others].join(', ')}`);
  }
  return list;
}

function showLeftovers(options: LeftoversOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    const readInFull = await cluster.read();
    await warnAboutPolicy(cluster);
    const list = await readAfresh(cluster, options.user);
    const { rows, gaps, bytes } = list;
    for (const gap of gaps) warnOnce(gap);
    const complete = readInFull && gaps.length === 0;
    if (options.json)
      await printJsonList('leftovers', rows, { simulated: cluster.simulated, complete, gaps, bytes });
    else if (options.csv)
      await printCsv<Leftover>(rows, {
        ...(cluster.clusters && { cluster: (row) => row.cluster ?? '' }),
        ...fieldColumns(['host', 'user', 'uid', 'bytes', 'shmBytes', 'tmpBytes', 'segmentBytes']),
        unmeasured: (row) => row.unmeasured.join(' '),
        ...fieldColumns(['itemCount', 'command', 'withheld']),
      });
    else print(listLines(list, complete));
    if (!complete) process.exitCode = EXIT.incomplete;
  });
}

export function registerLeftovers(program: Command): void {
  const command = program
    .command('leftovers')
    .description('list the shared memory and /tmp files of users with no job');
  addFormatOptions(addTargetOptions(command))
    .option('--user <name>', "only this user's, by name or uid", once)
    .addHelpText(
      'after',
      '\nIt shows the commands that would remove them, and removes nothing.\nExit codes: 0 all was read, 2 bad usage or file, 3 the answer is incomplete.',
    )
    .addHelpText(
      'after',
      examples(
        ['leftovers -i hosts', 'See what jobs and rogues left behind'],
        ['leftovers --demo --json', 'The same for a script, on a simulated cluster'],
      ),
    )
    .action(showLeftovers);
}
