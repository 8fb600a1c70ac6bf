import { Argument, type Command } from 'commander';
import { expandHostList } from '../../../main/inventory/hostlist';
import type { EnforcementStatus } from '../../../shared/contract/enforcement';
import type { NodeActionResult } from '../../../shared/contract/reap';
import { InputError } from '../../../shared/errors';
import { formatDateTime, plural } from '../../../shared/format';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { once } from '../option-parsers';
import { print, printJson } from '../output';
import { addTargetOptions, type TargetOptions } from '../targets';
import { withCluster, type Cluster } from '../with-cluster';

interface EnforcementOptions extends TargetOptions {
  on?: string;
  reason?: string;
  requestId?: string;
  json?: true;
}

function needed(value: string | undefined, flag: string): string {
  if (value === undefined) throw new InputError(`this action needs ${flag}`);
  return value;
}

const hostsIn = ({ on }: EnforcementOptions): string[] => expandHostList(needed(on, '--on'));
const reasonIn = ({ reason }: EnforcementOptions): string => needed(reason, '--reason');

function statusLines({ mode, rules, breaker, warnings, respawns, maintenance }: EnforcementStatus): string[] {
  return [
    `Automatic action: ${mode}`,
    ...rules.map(({ name, action }) => `Rule: ${name} (${action})`),
    ...(breaker ? [`HALTED since ${formatDateTime(breaker.at)}: ${breaker.cause}`] : []),
    ...maintenance.map(({ host, reason }) => `Maintenance: ${host}: ${reason}`),
    ...warnings.map(
      ({ host, pid, user, deadline, requestId }) =>
        `Warned: ${pid} of ${user} on ${host}, until ${formatDateTime(deadline)} (request ${requestId})`,
    ),
    ...respawns.map(
      ({ host, user, args, times, restartedBy }) =>
        `Came back: ${args} of ${user} on ${host}, after ${plural(times, 'reap')}, restarted by ${restartedBy}`,
    ),
  ];
}

type Action = (cluster: Cluster, options: EnforcementOptions) => Promise<NodeActionResult[] | null>;

const ACTIONS: Record<string, Action> = {
  status: () => Promise.resolve(null),
  'reset-breaker': ({ call }) => call('enforcement.resetBreaker', {}),
  'cancel-warning': ({ call }, { requestId }) =>
    call('enforcement.cancelWarning', { requestId: needed(requestId, '--request-id') }),
  'start-maintenance': ({ call }, options) =>
    call('enforcement.startMaintenance', { hosts: hostsIn(options), reason: reasonIn(options) }),
  'end-maintenance': ({ call }, options) => call('enforcement.endMaintenance', { hosts: hostsIn(options) }),
  drain: async ({ call, fleet }, options) => {
    const request = { hosts: hostsIn(options), reason: reasonIn(options) };
    await fleet.settle();
    return call('nodes.drain', request);
  },
  resume: async ({ call, fleet }, options) => {
    const request = { hosts: hostsIn(options) };
    await fleet.settle();
    return call('nodes.resume', request);
  },
};

async function act(cluster: Cluster, action: string, options: EnforcementOptions): Promise<void> {
  const results = await ACTIONS[action]?.(cluster, options);
  if (results) {
    if (options.json) printJson({ results });
    else print(results.map(({ host, error }) => `${host}: ${error ?? 'done'}`));
    if (results.some(({ error }) => error !== null)) process.exitCode = EXIT.found;
    return;
  }
  const status = await cluster.call('enforcement.status', {});
  if (options.json) printJson(status);
  else print(statusLines(status));
}

export function registerEnforcement(program: Command): void {
  const command = program
    .command('enforcement')
    .description('show or steer automatic action, and drain or resume nodes')
    .addArgument(new Argument('[action]').choices(Object.keys(ACTIONS)).default('status'));
  addTargetOptions(command)
    .usage(`[${Object.keys(ACTIONS).join(' | ')}] TARGETS [options]`)
    .option('--on <hostlist>', 'the nodes, for maintenance, drain and resume', once)
    .option('--reason <text>', 'why, for start-maintenance and drain', once)
    .option('--request-id <id>', 'the warning to cancel, as status shows it', once)
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        ['enforcement -i hosts --policy policy.yaml', 'See the rules, the breaker and pending warnings'],
        ['enforcement reset-breaker -i hosts', 'Let a halted watch with the same TARGETS go on'],
        ["enforcement drain -i hosts --on n07 --reason 'hung GPU'", 'Take a node out of the scheduler'],
      ),
    )
    .action((action: string, options: EnforcementOptions) =>
      withCluster(options, (cluster) => act(cluster, action, options)),
    );
}
