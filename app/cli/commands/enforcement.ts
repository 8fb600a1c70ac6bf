import { Argument, type Command } from 'commander';
import type { NodeActionResult } from '../../../shared/contract/reap';
import { InputError } from '../../../shared/errors';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { statusLines } from '../enforcement-text';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { once, repeated, secondsBetween } from '../option-parsers';
import { print, printJson } from '../output';
import { addTargetOptions, type TargetOptions } from '../targets';
import { askEach, type Cluster, printEach, withCluster } from '../with-cluster';

interface EnforcementOptions extends TargetOptions {
  on?: string;
  reason?: string;
  requestId?: string;
  id?: string[];
  user?: string;
  for?: number;
  json?: true;
}

/** Which machines are meant shows once they answer, but a command that protects work must not hang on one. */
const CONNECTED = { until: 'connected', seconds: 10 } as const;
const FOR_ALL_CLUSTERS = ['status', 'cancel-warning', 'end-reprieve'];
const YEAR_SECONDS = 366 * 86_400;

function needed<Value>(value: Value | undefined, flag: string): Value {
  if (value === undefined) throw new InputError(`this action needs ${flag}`);
  return value;
}

const hostsIn = ({ on }: EnforcementOptions): string[] => expandHostList(needed(on, '--on'));
const reasonIn = ({ reason }: EnforcementOptions): string => needed(reason, '--reason');

type Action = (cluster: Cluster, options: EnforcementOptions) => Promise<NodeActionResult[] | null>;

const ACTIONS: Record<string, Action> = {
  status: () => Promise.resolve(null),
  'reset-breaker': async ({ call }) => {
    await call('fleet.wait', CONNECTED);
    return call('enforcement.resetBreaker', {});
  },
  'cancel-warning': async ({ call }, { requestId, id: ids, user, for: seconds }) => {
    needed(requestId ?? ids ?? user, '--request-id, --id or --user');
    // An id needs no node, and the deadline may be near.
    if ((requestId ?? ids) === undefined) await call('fleet.wait', CONNECTED);
    return call('enforcement.cancelWarning', { requestId, ids, user, seconds });
  },
  'end-reprieve': async ({ call }, { id }) => {
    const ids = needed(id, '--id');
    await call('fleet.wait', CONNECTED);
    return call('enforcement.endReprieve', { ids });
  },
  'start-maintenance': async ({ call }, options) => {
    const request = { hosts: hostsIn(options), reason: reasonIn(options) };
    // By the inventory's own names it holds at once. Another spelling, or a head's nodes, need their answers.
    const names = new Set((await call('fleet.nodes', {})).map(({ name }) => name));
    if (!request.hosts.every((name) => names.has(name))) await call('fleet.wait', {});
    return call('enforcement.startMaintenance', request);
  },
  'end-maintenance': async ({ call }, options) => {
    const request = { hosts: hostsIn(options) };
    await call('fleet.wait', CONNECTED);
    return call('enforcement.endMaintenance', request);
  },
  drain: async ({ call }, options) => {
    const request = { hosts: hostsIn(options), reason: reasonIn(options) };
    await call('fleet.wait', {});
    return call('nodes.drain', request);
  },
  resume: async ({ call }, options) => {
    const request = { hosts: hostsIn(options) };
    await call('fleet.wait', {});
    return call('nodes.resume', request);
  },
};

async function act(cluster: Cluster, action: string, options: EnforcementOptions): Promise<void> {
  if (cluster.clusters && !FOR_ALL_CLUSTERS.includes(action))
    throw new InputError(`${action} acts on one cluster; give --cluster NAME`);
  const results = await ACTIONS[action]?.(cluster, options);
  if (results) {
    if (options.json) printJson({ results });
    else print(results.map(({ host, error }) => `${host}: ${error ?? 'done'}`));
    if (results.some(({ error }) => error !== null)) process.exitCode = EXIT.found;
    return;
  }
  await cluster.call('fleet.wait', CONNECTED);
  const statuses = await askEach(cluster, (name) => cluster.call('enforcement.status', { cluster: name }));
  await printEach(statuses, options.json, statusLines);
  if (statuses.some(({ value }) => value === null)) process.exitCode = EXIT.incomplete;
}

export function registerEnforcement(program: Command): void {
  const command = program
    .command('enforcement')
    .description('show or steer automatic action, and drain or resume nodes')
    .addArgument(new Argument('[action]').choices(Object.keys(ACTIONS)).default('status'));
  addTargetOptions(command)
    .usage(`[${Object.keys(ACTIONS).join(' | ')}] [TARGETS] [options]`)
    .option('--on <hostlist>', 'the nodes, for maintenance, drain and resume', once)
    .option('--reason <text>', 'why, for start-maintenance and drain', once)
    .option('--request-id <id>', 'the warning to cancel, as status shows it', once)
    .option('--id <id...>', 'the processes, for cancel-warning and end-reprieve', repeated)
    .option('--user <name>', "for cancel-warning: only this user's", once)
    .option(
      '--for <time>',
      'for cancel-warning: spare them for this long, and not until they end',
      secondsBetween(1, YEAR_SECONDS),
    )
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        ['enforcement -i hosts', "See the service's rules, the breaker and pending warnings"],
        ['enforcement cancel-warning --user u2001 --for 8h', "Spare one user's warned work for today"],
        ['enforcement reset-breaker -i hosts', 'Let a halted service go on'],
        ["enforcement drain -i hosts --on n07 --reason 'hung GPU'", 'Take a node out of the scheduler'],
      ),
    )
    .action((action: string, options: EnforcementOptions) =>
      withCluster(options, (cluster) => act(cluster, action, options)),
    );
}
