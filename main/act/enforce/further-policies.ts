import { isDeepStrictEqual } from 'node:util';
import { processKeyOf } from '../../../shared/process';
import type { Judgement } from '../../../shared/verdict';
import { memoised } from '../../base/memoise';
import type { ClusterContext } from '../../cluster/context';
import type { Policy } from '../../config/policy/policy';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import type { Process } from '../../node/model/snapshot';
import type { Protection } from '../../rules/gate';

/** Verdicts under another policy rest on the answers that this engine has, which may not be those it would ask for. */
function asksAnotherScheduler({ scheduler }: Policy, fleet: Fleet): boolean {
  const own = fleet.policy.scheduler;
  if (typeof scheduler === 'string') return false;
  const asked = new Set(fleet.schedulers.views().map(({ status }) => status.kind));
  return scheduler.some((adapter) =>
    'command' in adapter
      ? typeof own === 'string' || !own.some((other) => isDeepStrictEqual(other, adapter))
      : !asked.has(adapter.kind),
  );
}

function objectionOf({ verdict, explanation, caution }: Judgement, own: Judgement): string | null {
  if (verdict !== 'rogue') return `would spare it: ${explanation}`;
  return caution !== undefined && own.caution === undefined ? `would spare it: ${caution}` : null;
}

/** What the policies of running services and named clusters say against reaping each process of a frame. */
export function furtherPoliciesOn(
  { fleet, policies }: ClusterContext,
  node: FleetNode,
): (process: Process) => Protection[] {
  const objectors = policies.furtherOn(node).map(({ label, file, policy, logins }) => {
    // A rogue's young child goes with it, if it would be rogue as an adult.
    const under = memoised((asAdults: boolean) =>
      typeof policy === 'string' || policy === null
        ? null
        : node.judgeUnder(asAdults ? { ...policy, minAgeMs: 0 } : policy),
    );
    const doubt =
      typeof policy === 'string'
        ? `cannot be read: ${policy}`
        : policy !== null && asksAnotherScheduler(policy, fleet) && 'asks a scheduler that this one does not';
    return (process: Process, own: Judgement): Protection[] => {
      const verdicts = under(own.reason === 'too-young');
      const theirs = verdicts?.get(process);
      const unjudged = !verdicts && policy !== null ? 'has not been applied to this node yet' : null;
      const user = logins.length > 0 ? node.view(process).user : '';
      const objection = logins.includes(user)
        ? `would spare it: ${user} is the account that the service logs in with`
        : ((theirs && objectionOf(theirs, own)) ?? (doubt || unjudged));
      const key = `policy ${file} ${processKeyOf(node.idOf(process))}`;
      return objection ? [{ kind: 'policy', key, why: `${label} ${objection}` }] : [];
    };
  });
  return (process) => {
    const own = node.judgements.get(process);
    // It is asked again when the evidence has come.
    if (!own || own.reason === 'awaiting-evidence') return [];
    return objectors.flatMap((object) => object(process, own));
  };
}
