import { Argument, type Command } from 'commander';
import type { Input } from '../../../shared/contract';
import type { Delivery } from '../../../shared/contract/notices';
import { InputError } from '../../../shared/errors';
import { formatDateTime, NOT_MEASURED } from '../../../shared/format';
import { describeDelivery } from '../../../shared/notices';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { integerBetween, once } from '../option-parsers';
import { print, printJson, warn } from '../output';
import { withClusterColumn } from '../process-columns';
import { type Column, tableLines } from '../table';
import { addTargetOptions, type TargetOptions } from '../targets';
import { askEach, type Cluster, printEach, withCluster } from '../with-cluster';

interface NoticesOptions extends TargetOptions, Pick<Input<'notices.preview'>, 'user' | 'kind'> {
  limit: number;
  json?: true;
}

const NOBODY = 'the policy has no notify.mail and no notify.chat, so owners are told only on their terminals';

const COLUMNS: Column<Delivery>[] = [
  { heading: 'TIME', text: (row) => formatDateTime(row.createdAt) },
  { heading: 'KIND', text: (row) => row.kind },
  { heading: 'USER', text: (row) => row.user ?? NOT_MEASURED },
  { heading: 'STATE', text: (row) => row.state },
  { heading: 'TO', text: (row) => row.to ?? row.channel },
  { heading: 'SUBJECT', text: (row) => row.subject ?? NOT_MEASURED },
];

async function send(
  cluster: Cluster,
  json: boolean | undefined,
  ask: (cluster: string | undefined) => Promise<Delivery[]>,
): Promise<void> {
  const answers = await askEach(cluster, async (name) => ({ notices: await ask(name) }));
  await printEach(answers, json, ({ notices }) =>
    notices.length === 0
      ? ['No notice is waiting']
      : notices.map((notice) => `${notice.user ?? 'The admins'}, by ${describeDelivery(notice)}`),
  );
  const isThrough = ({ state }: Delivery): boolean => state === 'sent' || state === 'simulated';
  if (!answers.every(({ value }) => value?.notices.every(isThrough))) process.exitCode = EXIT.found;
}

const ACTIONS: Record<string, (cluster: Cluster, options: NoticesOptions) => Promise<void>> = {
  async list({ call }, { user, limit, json }) {
    const { rows, channels, more } = await call('notices.list', { user, limit });
    if (json) printJson({ channels, more, notices: rows });
    else if (rows.length === 0) print(user === undefined ? 'No notices' : `No notices for ${user}`);
    else print(tableLines(rows, withClusterColumn(rows, COLUMNS), ({ detail }) => (detail ? [detail] : [])));
    if (channels.length === 0) warn(NOBODY);
    if (more && !json) warn('see earlier notices with --limit');
  },
  async preview(cluster, { user, kind, json }) {
    if (kind === 'digest') await cluster.read();
    const previews = await askEach(cluster, (name) =>
      cluster.call('notices.preview', { cluster: name, user, kind }),
    );
    await printEach(previews, json, ({ goesTo, subject, body }) => [
      `To: ${goesTo.join('; ') || 'nobody, by this policy'}`,
      `Subject: ${subject}`,
      '',
      ...body.split('\n'),
    ]);
  },
  test: (cluster, { user, json }) =>
    send(cluster, json, (name) => cluster.call('notices.test', { cluster: name, user })),
  retry(cluster, { user, json }) {
    if (user !== undefined) throw new InputError("retry takes every user's notices; leave out --user");
    return send(cluster, json, (name) => cluster.call('notices.retry', { cluster: name }));
  },
};

export function registerNotices(program: Command): void {
  const command = program
    .command('notices')
    .description('list, preview or test the mail and chat messages to owners')
    .addArgument(new Argument('[action]').choices(Object.keys(ACTIONS)).default('list'));
  addTargetOptions(command)
    .usage(`[${Object.keys(ACTIONS).join(' | ')}] [TARGETS] [options]`)
    .option('--user <name>', "this user's; without it, a test goes to the admins", once)
    .option('--kind <kind>', 'for preview: warning, reaped, limit, notice or digest', once)
    .option('--limit <count>', 'for list: how many', integerBetween(1, 10_000), 50)
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        ['notices preview --demo --kind reaped', 'Read what an owner gets after a reap'],
        ['notices test -i hosts --user alice', 'Send a test message; exit 1 if it does not get through'],
      ),
    )
    .action((action: string, options: NoticesOptions) =>
      withCluster(options, async (cluster) => ACTIONS[action]?.(cluster, options)),
    );
}
