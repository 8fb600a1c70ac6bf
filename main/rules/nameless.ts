import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import { DEFAULT_SERVICE_USERS } from '../config/policy/schema';
import type { Process } from '../node/model/snapshot';
import type { Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';

/** The start scripts of Hadoop, HBase, Hive, ZooKeeper and Kafka pass these. */
const SERVICE_DAEMON = /\s-D(?:proc_|zookeeper\.|kafka\.)/;

/** The first of `listed` that is no number, and that the node has given to no id. */
export function firstUnmatched(listed: Iterable<string>, known: Iterable<string | null>): string | undefined {
  const names = new Set(known);
  return [...listed].find((name) => !names.has(name) && !/^\d+$/.test(name));
}

export function mayBe(id: string, name: string, role: string): Judgement {
  return judgement('unknown', 'unreadable', `The ${id} has no name on the node, and may be ${name}, ${role}`);
}

/**
 * A node whose directory is down answers as if its ids had no names, and they cannot then be told from
 * the accounts that the policy spares by name. Each method gives that doubt, or null.
 */
export class NamelessIds {
  constructor(private readonly context: RuleContext) {}

  readonly exemptUser = this.forNameless('whom the policy exempts', () =>
    firstUnmatched(this.context.policy.exempt.users, this.context.snapshot.userNames.values()),
  );

  readonly schedulerUser = this.forNameless("the scheduler's user", () =>
    firstUnmatched(
      this.context.policy.schedulerUsers,
      [...this.context.snapshot.userNames.values()].map((name) => name?.toLowerCase() ?? null),
    ),
  );

  /** Most sites have none of the default service users, so only a uid that runs such a daemon may be one. */
  readonly serviceUser = this.forNameless('a service user', (owner) => {
    const { policy, snapshot } = this.context;
    const runsDaemon = [...snapshot.processes.values()].some(
      ({ uid, name, args }) =>
        uid === owner.uid && name === 'java' && (args === null || SERVICE_DAEMON.test(args)),
    );
    const listed = [...policy.serviceUsers].filter(
      (user) => runsDaemon || !DEFAULT_SERVICE_USERS.includes(user),
    );
    return firstUnmatched(listed, snapshot.userNames.values());
  });

  exemptGroup({ gids }: Process): Judgement | null {
    const gid = gids.find((id) => this.context.snapshot.groupNames.get(id) === null);
    return gid === undefined ? null : this.aboutGid(gid);
  }

  private readonly aboutGid = memoised((gid: number) => {
    const group = firstUnmatched(
      this.context.policy.exempt.groups,
      this.context.snapshot.groupNames.values(),
    );
    return group === undefined ? null : mayBe(`gid ${gid}`, group, 'which the policy exempts');
  });

  private forNameless(
    role: string,
    candidate: (owner: Owner) => string | undefined,
  ): (owner: Owner) => Judgement | null {
    return memoised((owner) => {
      const name = owner.naming === 'nameless' ? candidate(owner) : undefined;
      return name === undefined ? null : mayBe(`uid ${owner.uid}`, name, role);
    });
  }
}
