import { describeFinding, POLICY_PROBLEM_KEY, type PolicyCheck } from '../../../shared/contract/policy';
import { messageOf } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import type { Fleet } from '../../fleet/fleet';
import type { ClusterContext } from '../context';
import { checkPolicy } from './check-policy';
import { talliesQuery } from './tally-entries';

const MAX_NOTICES = 20;
const LEAST_INTERVAL_MS = 1000;
/** A node that never finishes connecting must not keep a problem quiet. */
const START_PATIENCE_MS = 30_000;

export async function checkOpenPolicy(context: ClusterContext): Promise<PolicyCheck> {
  const { cluster, fleet, clock } = context;
  const { policy } = fleet;
  const tallies = policy.entries.length === 0 ? [] : await fleet.ask(talliesQuery, null);
  if (fleet.policy !== policy) return checkOpenPolicy(context);
  const { entryCount, ...findings } = checkPolicy(fleet, tallies, {
    isPartial: cluster.isPartial,
    now: clock.now(),
  });
  return { file: cluster.policyFile, entryCount, nodeCount: fleet.nodes.size, ...findings };
}

/** Until then, a name that matches nothing may be a node's own, or one that the scheduler will list. */
function hasStarted({ nodes, schedulers }: Fleet): boolean {
  return (
    [...nodes.values()].every(({ state }) => state !== 'connecting') &&
    schedulers.mode() !== 'searching' &&
    schedulers.views().every(({ status }) => status.state !== 'pending')
  );
}

function noticesOf({ problems }: PolicyCheck): Map<string, string> {
  const notices = new Map(
    problems
      .slice(0, MAX_NOTICES)
      .map((problem) => [
        `${POLICY_PROBLEM_KEY}${problem.line}:${problem.key}:${problem.entry}`,
        describeFinding(problem),
      ]),
  );
  const more = problems.length - MAX_NOTICES;
  if (more > 0)
    notices.set(
      `${POLICY_PROBLEM_KEY}more`,
      `The policy has ${plural(more, 'more problem')}; \`rackwarden policy check\` lists all.`,
    );
  return notices;
}

/** Keeps a notice up for each problem of the policy. The result stops it. */
export function reportPolicyProblems(context: ClusterContext): () => void {
  const { fleet, clock } = context;
  const startsBy = clock.monotonic() + START_PATIENCE_MS;
  let last = new Map<string, string>();
  const stopping = new AbortController();
  async function review(): Promise<void> {
    if (clock.monotonic() < startsBy && !hasStarted(fleet)) return;
    const notices = noticesOf(await checkOpenPolicy(context));
    if (stopping.signal.aborted) return;
    for (const key of last.keys()) if (!notices.has(key)) context.notify(key, null);
    // Nodes answer one by one, so a finding is told once it has stood for two looks.
    for (const [key, message] of notices) if (last.has(key)) context.notify(key, message);
    last = notices;
  }
  const tick = (): void => {
    timer = setTimeout(tick, Math.max(LEAST_INTERVAL_MS, fleet.backgroundIntervalMs)).unref();
    review().catch((error: unknown) => context.notify(`${POLICY_PROBLEM_KEY}check`, messageOf(error)));
  };
  let timer = setTimeout(tick, LEAST_INTERVAL_MS).unref();
  return () => {
    stopping.abort();
    clearTimeout(timer);
  };
}
