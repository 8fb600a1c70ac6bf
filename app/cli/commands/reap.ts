import { randomUUID } from 'node:crypto';
import { InvalidArgumentError, type Command } from 'commander';
import type { Outcome, ReapPlan, ReapReport, ReapResult, Selection } from '../../../shared/contract/reap';
import { InputError } from '../../../shared/errors';
import { formatDateTime, plural } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { expandHostList, foldHostList } from '../../../shared/hosts/hostlist';
import { processKeyOf } from '../../../shared/process';
import { describeRemaining } from '../../../shared/remaining';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { secondsBetween } from '../option-parsers';
import { print, printJson, warn, warnOnce } from '../output';
import { addRequestOptions, requestOf, type Request, type RequestOptions } from '../reap-request';
import { describePlan, planLines, resultLines, tally } from '../reap-text';
import { sparedOfJob } from '../spared-job';
import { addTargetOptions, type TargetOptions } from '../targets';
import { canAsk, confirm } from '../terminal';
import { withCluster, type Cluster } from '../with-cluster';
import { warnAboutPolicy } from './policy';

interface ReapOptions extends TargetOptions, RequestOptions {
  warn?: number;
  wait: boolean;
  requestId?: string;
  dryRun?: true;
  yes?: true;
  json?: true;
}

type Report = Pick<ReapReport, 'results'> & Partial<ReapReport>;

const FAILURES: Outcome[] = ['denied', 'survived', 'unconfirmed'];
const WEEK_SECONDS = 604_800;

function printPlan(plan: ReapPlan, request: Request, options: ReapOptions): void {
  const planned = plan.targets.map((target) => ({ ...target, outcome: 'planned' }));
  if (options.json) printJson({ dryRun: true, results: [...planned, ...plan.skipped] });
  else print([...planLines(plan), `Dry run: would ${describePlan(plan, request.action, options.warn)}`]);
}

/** A policy that was asked for goes before the standing one, once the admin has been told what that costs. */
async function despiteStandingPolicy({ call }: Cluster, request: Request): Promise<Request> {
  const spared = new Map<string, ReapResult>();
  // One that is spared brings no descendants into the plan, so each round can show more.
  for (let known = -1; spared.size > known;) {
    known = spared.size;
    const { skipped } = await call('reap.plan', { ...request, despitePolicy: [...spared.keys()] });
    for (const result of skipped) if (result.protection === 'policy') spared.set(result.id, result);
  }
  const lines = [...spared.values()].map(
    ({ host, pid, user, args, detail }) => `${host} ${pid} of ${user} (${args}): ${detail}`,
  );
  if (spared.size > 0)
    warn(
      [`--policy takes ${plural(spared.size, 'process')} that the standing policy would not:`, ...lines].join(
        '\n',
      ),
    );
  return { ...request, despitePolicy: [...spared.keys()] };
}

/** Gives the name of the service that will see to the deadline, before any owner is promised one. */
async function serviceFor({ call }: Cluster, request: Request): Promise<string> {
  const { targets } = await call('reap.plan', request);
  const names = [...groupBy(targets, ({ cluster }) => cluster)].map(async ([cluster, own]) => {
    const [{ service, enforcer }, session] = await Promise.all([
      call('enforcement.status', { cluster }),
      call('session.get', { cluster }),
    ]);
    // Only another service's cluster is enforced by the engine that answers.
    if (enforcer) return session.cluster?.name ?? '';
    const attended = new Set(service?.hosts ? expandHostList(service.hosts) : []);
    const unattended = own.map(({ host }) => host).filter((host) => !attended.has(host));
    if (unattended.length === 0) return service?.cluster ?? '';
    throw new InputError(
      `no running service sees to deadlines on ${foldHostList(new Set(unattended))}; start watch or serve, or leave out --no-wait`,
    );
  });
  return (await Promise.all(names)).join(', ');
}

async function run(cluster: Cluster, request: Request, options: ReapOptions): Promise<ReapReport> {
  const { call } = cluster;
  const service = options.wait ? null : await serviceFor(cluster, request);
  const requestId = options.requestId ?? randomUUID();
  const report = await call('reap.run', { ...request, requestId, warnSeconds: options.warn });
  if (report.repeated) warn(`request ${requestId} was made before; these are its outcomes`);
  if (!report.results.some(({ outcome }) => outcome === 'warned')) return report;
  const next = service === null ? 'waiting until' : `the service ${service} acts at`;
  warn(`the owners are warned; ${next} ${formatDateTime(report.deadline)} (request ${requestId})`);
  return service === null ? call('reap.await', { requestId }) : report;
}

/** Null if the operator declines. Rogues that appear while the question stands are not part of the answer. */
async function runConfirmed(
  cluster: Cluster,
  request: Request,
  options: ReapOptions,
): Promise<Report | null> {
  const plan = await cluster.call('reap.plan', request);
  if (plan.targets.length === 0) return { results: plan.skipped, failures: plan.failures };
  if (!(await confirm(planLines(plan), `Really ${describePlan(plan, request.action, options.warn)}?`)))
    return null;
  if (request.selection.kind === 'ids') return run(cluster, request, options);
  const selection: Selection = {
    kind: 'ids',
    ids: plan.targets.map(({ id }) => id),
    override: false,
    bulk: true,
  };
  const report = await run(cluster, { ...request, selection }, options);
  const reported = new Set(report.results.map(({ id }) => id));
  const { targets } = await cluster.call('reap.plan', request);
  const later = targets.filter(({ id }) => !reported.has(id)).length;
  if (later > 0)
    warn(`left alone: ${plural(later, 'more process')} that came to match after the question was asked`);
  return { ...report, results: [...report.results, ...plan.skipped.filter(({ id }) => !reported.has(id))] };
}

/** Sparing a descendant or a snoozed rogue is as it should be; sparing a process that was named is a refusal. */
function exitCodeOf(
  { results, failures, remaining }: Report,
  selection: Selection,
  readInFull: boolean,
): number {
  const named = new Set(selection.kind === 'ids' ? selection.ids.map(processKeyOf) : []);
  if (
    remaining ||
    results.some(
      ({ id, outcome }) =>
        FAILURES.includes(outcome) || (outcome === 'spared' && named.has(processKeyOf(id))),
    )
  )
    return EXIT.found;
  if (failures) return EXIT.incomplete;
  return selection.kind === 'rogues' && !readInFull ? EXIT.incomplete : EXIT.clear;
}

async function reap(options: ReapOptions): Promise<void> {
  const asked = await requestOf(options);
  if (!options.wait && options.warn === undefined) throw new InputError('--no-wait needs --warn');
  // A read-only engine refuses the request and records that, so there is nothing to confirm.
  const asks = !options.dryRun && !options.yes && !options.readOnly;
  if (asks && !canAsk())
    throw new InputError('no terminal to confirm on; look with --dry-run, then add --yes');

  await withCluster(options, async (cluster) => {
    const readInFull = await cluster.read();
    await warnAboutPolicy(cluster);
    const request = options.policy === undefined ? asked : await despiteStandingPolicy(cluster, asked);
    // Before the reap, since a grace may run out during it.
    const spared = await sparedOfJob(cluster, request.selection);
    if (spared !== null) warn(spared);
    if (options.dryRun) {
      const plan = await cluster.call('reap.plan', request);
      for (const failure of plan.failures ?? []) warnOnce(failure);
      printPlan(plan, request, options);
      process.exitCode = exitCodeOf(
        { results: plan.skipped, failures: plan.failures },
        request.selection,
        readInFull,
      );
      return;
    }
    const report = await (asks ? runConfirmed : run)(cluster, request, options);
    if (report === null) {
      warn('nothing was signalled');
      process.exitCode = EXIT.found;
      return;
    }
    for (const failure of report.failures ?? []) warnOnce(failure);
    if (options.json) printJson(report);
    else print([...resultLines(report.results), tally(report.results)]);
    if (report.remaining) warn(describeRemaining(report.remaining));
    if (report.drainable?.length)
      warn(`a process survived KILL; consider draining ${foldHostList(report.drainable)}`);
    process.exitCode = exitCodeOf(report, request.selection, readInFull);
  });
}

function requestId(text: string): string {
  if (/^[\w.:-]{1,100}$/.test(text)) return text;
  throw new InvalidArgumentError('Use up to 100 letters, digits and any of . : _ -');
}

const EXIT_CODES = `
Exit codes: 0 done, 1 a target was refused or remains, 2 bad usage or file,
3 done on the nodes that could be read.`;

export function registerReap(program: Command): void {
  const command = program.command('reap').description('judge rogues again, end them, and record it');
  addTargetOptions(command)
    .option(
      '--warn <time>',
      'tell the owners, wait this long, then act on what is still rogue',
      secondsBetween(1, WEEK_SECONDS),
    )
    .option('--no-wait', 'with --warn: leave the deadline to the running service, and return')
    .option('--request-id <id>', 'a repeat with the same id signals nothing', requestId)
    .option('--dry-run', 'show what would be done')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print JSON');
  addRequestOptions(command)
    .usage('[TARGETS] (--id ID ... | --user NAME | --all-rogues | ...) [options]')
    .addHelpText('after', EXIT_CODES)
    .addHelpText(
      'after',
      examples(
        ['reap -i hosts --all-rogues --dry-run', 'See what would go'],
        ['reap -i hosts --user u2001 --warn 10m', "End a user's rogues after ten minutes' notice"],
        ['reap --local --job 4242 --yes --json', 'End what a job left, once its grace is over'],
        ["reap -i hosts --where 'cpu>50' --renice 19", 'Make the busy ones give way'],
      ),
    )
    .action(reap);
}
