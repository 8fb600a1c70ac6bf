import { spawn } from 'node:child_process';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parsePercent, parseSize } from '../../../main/config/policy/quantities';
import type { LimitPlan, LimitResult } from '../../../shared/contract/limits';
import { InputError } from '../../../shared/errors';
import { formatDuration, plural } from '../../../shared/format';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { placeOf } from '../../../shared/in-cluster';
import { describePlan, LEAST_MEMORY_BYTES, LONGEST_LIMIT_SECONDS } from '../../../shared/limits';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { asArgument, once, repeated, secondsBetween } from '../option-parsers';
import { print, printJson, warn } from '../output';
import { addTargetOptions, type TargetOptions } from '../targets';
import { canAsk, confirm } from '../terminal';
import { type Cluster, withCluster } from '../with-cluster';

interface LimitOptions extends TargetOptions {
  user: string;
  on?: string[];
  cpu?: number;
  memory?: number;
  for?: number;
  reason?: string;
  lift?: true;
  forgive?: true;
  dryRun?: true;
  yes?: true;
  json?: true;
}

/** Null where nothing was asked of the nodes. */
type Work = (cluster: Cluster, options: LimitOptions, asks: boolean) => Promise<LimitResult[] | null>;

const hostsOf = ({ on }: LimitOptions): string[] | undefined => on && expandHostList(on.join(','));

const planLines = (plans: LimitPlan[]): string[] =>
  plans.map((plan) => `${placeOf(plan)}: ${describePlan(plan)}`);

const set: Work = async ({ call }, options, asks) => {
  const { user, cpu: cpuPercent, memory: memoryBytes, for: seconds = 0, reason, dryRun } = options;
  const request = { user, hosts: hostsOf(options), cpuPercent, memoryBytes };
  if (!asks && !dryRun) return call('limits.set', { ...request, seconds, reason });
  const plans = await call('limits.plan', request);
  const open = plans.filter(({ obstacle }) => obstacle === null);
  const what = `limit ${user} on ${plural(open.length, 'node')} for ${formatDuration(seconds)}`;
  if (dryRun) {
    if (options.json) printJson({ dryRun: true, plans });
    else print([...planLines(plans), `Dry run: would ${what}`]);
    if (open.length < plans.length) process.exitCode = EXIT.found;
    return null;
  }
  if (open.length > 0 && !(await confirm(planLines(plans), `Really ${what}?`))) return declined();
  const results = plans.flatMap(({ cluster, host, obstacle }): LimitResult[] =>
    obstacle === null ? [] : [{ cluster, host, user, outcome: 'denied', detail: obstacle }],
  );
  // Only where it was shown, though the user may have logged in elsewhere since.
  for (const cluster of new Set(open.map((plan) => plan.cluster))) {
    const hosts = open.filter((plan) => plan.cluster === cluster).map(({ host }) => host);
    const done = await call('limits.set', { ...request, cluster, hosts, seconds, reason });
    results.push(...done.map((result) => ({ cluster, ...result })));
  }
  return results;
};

const lift: Work = async ({ call }, options, asks) => {
  const { user, forgive } = options;
  const { limits } = await call('limits.list', {});
  const question = forgive ? `forgive ${user}'s offences` : `lift ${user}'s limits`;
  if (asks && !(await confirm([], `Really ${question}?`))) return declined();
  if (forgive) return call('limits.forgive', { user });
  const results = await call('limits.lift', { user, hosts: hostsOf(options) });
  // The name may be mistyped.
  if (results.length === 0 && limits.length > 0)
    warn(`there are limits on ${limits.map((limit) => `${limit.user} on ${placeOf(limit)}`).join(', ')}`);
  return results;
};

function declined(): null {
  warn('nothing was changed');
  process.exitCode = EXIT.found;
  return null;
}

/** With no service, a command of its own stays behind to keep the limit and end it. */
async function leaveKeeper({ call, simulated }: Cluster, options: LimitOptions): Promise<void> {
  const { limits, attended } = await call('limits.list', { user: options.user });
  if (attended || simulated || limits.length === 0) return;
  const { cluster, allClusters, inventory, hosts, head, local, sshConfig, transport, topology, policy } =
    options;
  const given = {
    cluster,
    inventory,
    hosts: hosts?.join(' '),
    head,
    'ssh-config': sshConfig,
    transport,
    topology,
    policy,
  };
  const flags = [
    ...Object.entries(given).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)),
    ...(allClusters ? ['--all-clusters'] : []),
    ...(local ? ['--local'] : []),
  ];
  const args = [
    ...process.execArgv,
    ...process.argv.slice(1, 2),
    'limits',
    '--wait',
    `--user=${options.user}`,
    ...flags,
  ];
  const keeper = spawn(process.execPath, args, { detached: true, stdio: 'ignore' });
  keeper.on('error', () => {}).unref();
  warn(
    keeper.pid === undefined
      ? 'no service runs; to end the limit on time, run `rackwarden limits --wait`'
      : `no service runs, so \`rackwarden limits --wait\` stays in the background to end it (PID ${keeper.pid}); it can answer no password prompt`,
  );
}

async function limit(options: LimitOptions): Promise<void> {
  const isLifting = options.lift ?? options.forgive ?? false;
  if (!isLifting && (options.cpu ?? options.memory) === undefined)
    throw new InputError('give --cpu or --memory with --for, or --lift');
  if (!isLifting && options.for === undefined) throw new InputError('say how long, as in --for 30m');
  // A read-only engine refuses the request and records that, so there is nothing to confirm.
  const asks = !options.dryRun && !options.yes && !options.readOnly;
  if (asks && !canAsk()) throw new InputError('no terminal to confirm on; add --yes');

  await withCluster(options, async (cluster) => {
    const readInFull = await cluster.read();
    const results = await (isLifting ? lift : set)(cluster, options, asks);
    if (results === null) return;
    const lines = results.map((each) => `${placeOf(each)}: ${each.user} ${each.outcome}: ${each.detail}`);
    if (options.json) printJson({ results });
    else if (options.forgive) print([`${options.user} is forgiven`, ...lines]);
    else print(lines.length > 0 ? lines : [`${options.user} has no limit${options.on ? ' there' : ''}`]);
    if (results.some(({ detail }) => detail.startsWith('only renice')))
      warn(`to renice their rogues: rackwarden reap --user ${options.user} --renice 19`);
    if (results.some(({ outcome }) => outcome === 'applied' || outcome === 'unconfirmed'))
      await leaveKeeper(cluster, options);
    if (results.some(({ outcome }) => outcome === 'denied' || outcome === 'unconfirmed'))
      process.exitCode = EXIT.found;
    else if (!readInFull && !isLifting && !options.on) process.exitCode = EXIT.incomplete;
  });
}

function atLeast(least: number, parse: (text: string) => number, advice: string): (text: string) => number {
  return (text) => {
    const value = asArgument(() => parse(text));
    if (value >= least) return value;
    throw new InvalidArgumentError(advice);
  };
}

export function registerLimit(program: Command): void {
  const command = program
    .command('limit')
    .description("cap a user's CPU and memory for a time, or lift that");
  const terms = ['cpu', 'memory', 'for', 'reason', 'dryRun'];
  addTargetOptions(command)
    .requiredOption('--user <name>', 'a name or a uid', once)
    .option('--on <hostlist>', 'by default the login nodes, and wherever they work outside a job', repeated)
    .option(
      '--cpu <percent>',
      '100 is one core',
      atLeast(1, parsePercent, 'Give 1 or more; 100 is one core.'),
    )
    .option('--memory <size>', 'such as 4GiB', atLeast(LEAST_MEMORY_BYTES, parseSize, 'Give 32MiB or more.'))
    .option('--for <time>', 'how long', secondsBetween(1, LONGEST_LIMIT_SECONDS))
    .option('--reason <text>', 'what the user is told', once)
    .addOption(new Option('--lift', "restore the site's own settings now").conflicts(terms))
    .addOption(
      new Option('--forgive', 'forget their offences, and undo the step').conflicts([...terms, 'lift', 'on']),
    )
    .option('--dry-run', 'show what would be done')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print JSON')
    .usage(
      '[TARGETS] --user NAME ((--cpu PERCENT | --memory SIZE)... --for TIME | --lift | --forgive) [options]',
    )
    .addHelpText(
      'after',
      '\nExit codes: 0 done, 1 a node refused or did not answer, 2 bad usage or file,\n3 done on the nodes that could be read.',
    )
    .addHelpText(
      'after',
      examples(
        ['limit -i hosts --user u2001 --cpu 50 --for 1h', 'Give a user half a core for an hour'],
        ['limit -i hosts --user u2001 --lift', 'End that now'],
      ),
    )
    .action(limit);
}
