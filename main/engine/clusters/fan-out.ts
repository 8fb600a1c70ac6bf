import type { ClusterRouteName, Input, Output } from '../../../shared/contract';
import type { Coverage, FailureCode, Reply } from '../../../shared/contract/route';
import { ForbiddenError, InputError } from '../../../shared/errors';
import { groupBy } from '../../../shared/group-by';
import { qualified, splitQualified } from '../../../shared/in-cluster';
import { parseProcessId } from '../../../shared/process';
import { joinCoverage } from '../../../shared/reply-coverage';
import { noSuchCluster } from '../../config/site/site-file';
import type { GuardedMember } from './guarded-member';
import { isCalled, nameOf } from './member';

export interface Answers<Value> {
  /** In the site file's order, with ids that name their cluster. */
  answers: { cluster: string; value: Value }[];
  failures: { cluster: string; code: FailureCode; message: string }[];
}

const ID_KEYS = new Set(['id', 'ids', 'processId']);

/** Gives each process id its cluster's name, and each row that has one a `cluster`. */
function tagged(cluster: string, value: unknown, isId = false): unknown {
  if (typeof value === 'string') return isId && parseProcessId(value) ? qualified(cluster, value) : value;
  if (Array.isArray(value)) return value.map((item) => tagged(cluster, item, isId));
  if (typeof value !== 'object' || value === null) return value;
  const copy = Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, tagged(cluster, item, ID_KEYS.has(key))]),
  );
  return 'host' in copy ? { cluster, ...copy } : copy;
}

export function memberCalled(members: readonly GuardedMember[], name: string): GuardedMember {
  const member = members.find((each) => isCalled(each, name));
  if (member) return member;
  throw new InputError(
    noSuchCluster(name, members.map(nameOf)).replace('there is no cluster', 'there is no open cluster'),
  );
}

/** One request to each of several clusters, all at once. */
export class FanOut {
  private readonly coverages: Coverage[] = [];

  constructor(readonly members: readonly GuardedMember[]) {}

  /** `inputFor` gives null for a cluster that is not concerned. */
  async ask<Name extends ClusterRouteName>(
    name: Name,
    inputFor: (member: GuardedMember) => Input<Name> | null,
  ): Promise<Answers<Output<Name>>> {
    const replies = await Promise.all(
      this.members.flatMap((member) => {
        const input = inputFor(member);
        return input
          ? [
              member.dispatch(name, input).then((reply) => ({
                cluster: nameOf(member),
                reply: reply as Reply<Output<Name>>,
              })),
            ]
          : [];
      }),
    );
    for (const { cluster, reply } of replies) this.noteCoverage(cluster, reply);
    return {
      answers: replies.flatMap(({ cluster, reply }) =>
        reply.ok ? [{ cluster, value: tagged(cluster, reply.value) as Output<Name> }] : [],
      ),
      failures: replies.flatMap(({ cluster, reply }) => (reply.ok ? [] : [{ cluster, ...reply }])),
    };
  }

  /** Of all that has been asked. */
  get coverage(): Coverage | undefined {
    const [first, ...others] = this.coverages;
    return first && joinCoverage(first, ...others);
  }

  private noteCoverage(cluster: string, reply: Reply<unknown>): void {
    const own: Coverage | undefined = reply.ok
      ? reply.coverage
      : { at: Date.now(), known: 'none', asOf: null, gaps: ['out of reach'] };
    if (own) this.coverages.push({ ...own, gaps: own.gaps.map((gap) => `${cluster}: ${gap}`) });
  }

  /** Leaves out the clusters that are out of reach, which the coverage states. Any other failure is the whole's. */
  async read<Name extends ClusterRouteName>(
    name: Name,
    inputFor: (member: GuardedMember) => Input<Name> | null,
  ): Promise<Answers<Output<Name>>['answers']> {
    const { answers, failures } = await this.ask(name, inputFor);
    throwFirst(failures.filter(({ code }) => code !== 'unavailable'));
    return answers;
  }

  /** Throws an `InputError` for an id that does not say its cluster. */
  idsByMember(ids: readonly string[]): Map<GuardedMember, string[]> {
    const parts = ids.map((text) => {
      const { cluster, id } = splitQualified(text);
      const [only, ...others] = this.members;
      if (cluster !== undefined) return { member: memberCalled(this.members, cluster), id };
      if (only && others.length === 0) return { member: only, id };
      throw new InputError(
        `${text} does not say which cluster it is of; name the cluster, or write CLUSTER/${text}`,
      );
    });
    return new Map(
      [...groupBy(parts, ({ member }) => member)].map(([member, own]) => [member, own.map(({ id }) => id)]),
    );
  }
}

export function describeFailures(failures: Answers<unknown>['failures']): string[] {
  return failures.map(({ cluster, message }) => `${cluster}: ${message}`);
}

/** Bad input is the same for every cluster, so it is said without one. */
export function throwFirst([failure]: Answers<unknown>['failures']): void {
  if (failure?.code === 'bad-input') throw new InputError(failure.message);
  if (failure?.code === 'forbidden') throw new ForbiddenError(failure.message);
  if (failure) throw new Error(`${failure.cluster}: ${failure.message}`);
}
