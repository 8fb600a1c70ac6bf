import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Why, WhyQuery } from '../../../shared/contract/notices';
import { whyLines } from '../../../shared/notices';
import { maskUsualSecrets } from '../../../shared/secrets';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { integerBetween, moment, once } from '../option-parsers';
import { print, printJson, warn } from '../output';
import { addTargetOptions, hasTargets, type TargetOptions } from '../targets';
import { withCluster } from '../with-cluster';

type WhyOptions = TargetOptions & WhyQuery & { json?: true };

/** Of every real cluster of the data folder. It needs no node, so it answers at once and when they are down. */
async function fromDataFolder(query: WhyQuery): Promise<Why> {
  const [{ defaultHome }, { queryFile }, { Outbox }, { whyOf }] = await Promise.all([
    import('../../../main/config/site/home'),
    import('../../../main/act/audit/audit-query'),
    import('../../../main/act/outbox/outbox'),
    import('../../../main/act/notify/why'),
  ]);
  const log = join(defaultHome(), 'audit.db');
  if (!statSync(log, { throwIfNoEntry: false })?.size) {
    const gap = `there is no ${log}; run this as the service's account, or give --cluster`;
    return { user: query.user, stories: [], more: false, gaps: [gap] };
  }
  const outbox = new Outbox(defaultHome());
  const damage = new Set<string>();
  const why = await whyOf(
    {
      entries: (range) => queryFile(log, { ...range, simulated: false }, (message) => damage.add(message)),
      notices: (topic) => outbox.about(topic),
      covers: () => true,
      mask: maskUsualSecrets,
    },
    query,
  ).finally(() => outbox.close());
  return { ...why, gaps: [...why.gaps, ...damage] };
}

async function showWhy(options: WhyOptions): Promise<void> {
  const { user, job, pid, since, limit, json } = options;
  const query = { user, job, pid, since, limit };
  const show = (why: Why): void => {
    if (json) printJson(why);
    else print(whyLines(why, query));
    if (why.more) warn('see earlier records with --limit');
    if (why.stories.length === 0 && job !== undefined)
      warn('only what a job left behind is found by its id; try again without --job');
    if (why.gaps.length > 0) process.exitCode = EXIT.incomplete;
  };
  if (!hasTargets(options) && !options.allClusters) return show(await fromDataFolder(query));
  await withCluster(options, async ({ call }) => show(await call('why.user', query)));
}

export function registerWhy(program: Command): void {
  const command = program.command('why').description("tell why a user's process was ended, for a ticket");
  addTargetOptions(command)
    .usage('--user NAME [--job ID | --pid PID] [--since TIME] [TARGETS]')
    .requiredOption('--user <name>', 'the owner', once)
    .addOption(
      command.createOption('--job <id>', 'what this job left behind').argParser(once).conflicts('pid'),
    )
    .option('--pid <pid>', 'this process', integerBetween(1, 2 ** 31))
    .option('--since <when>', 'a date, or a time ago such as 7d', moment('start'))
    .option('--limit <count>', 'how many records', integerBetween(1, 1000), 20)
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      '\nWith no TARGETS it reads all clusters of the data folder, and connects to nothing.',
    )
    .addHelpText(
      'after',
      examples(
        ['why --user u2001 --since 7d', "What was done to a user's work this week"],
        ['why --user u2001 --demo', 'The same, on a simulated cluster'],
      ),
    )
    .action(showWhy);
}
