import { randomUUID } from 'node:crypto';
import type { OwnRogue, ownRoutes, TimeRequest } from '../../../shared/contract/own';
import { reapRequestSchema } from '../../../shared/contract/reap';
import type { Caller, HandlersOf } from '../../../shared/contract/route';
import type { historyRoutes } from '../../../shared/contract/history';
import { ForbiddenError, InputError } from '../../../shared/errors';
import { groupBy } from '../../../shared/group-by';
import { parseProcessId, processKeyOf } from '../../../shared/process';
import { isShortLived } from '../../../shared/short-lived';
import { enforcerOf } from '../../act/enforce/enforcer';
import { Requests } from '../../act/enforce/requests';
import { isAbout, TimeRequests } from '../../act/enforce/time-requests';
import { isOnCluster } from '../../act/notify/on-cluster';
import { obstacleOn } from '../../act/reap/reap-scope';
import type { ClusterContext, Feature } from '../../cluster/context';
import type { FleetNode } from '../../fleet/fleet';
import { pageOf, searchQuery } from '../../fleet/search/search';
import { type ProcessTree, rogueTreesOf } from '../../fleet/trees/rogue-trees';
import { OWN_REQUEST, ownActionsIn, ownProcessOf, whyForOwner } from '../../report/views/own-view';

const MAX_SEARCHED = 5000;
const MAX_ROWS = 500;
const PAST_MS = 30 * 86_400_000;

interface OwnTree extends ProcessTree {
  node: FleetNode;
  host: string;
  ids: string[];
}

function userOf({ user }: Caller): string {
  if (user === null) throw new ForbiddenError('This is for a person who has signed in');
  return user;
}

function treesOf(nodes: Iterable<FleetNode>, user: string): OwnTree[] {
  return [...nodes].flatMap((node) =>
    rogueTreesOf(node)
      .filter((tree) => tree.user === user)
      .map((tree) => ({
        ...tree,
        node,
        host: node.host.name,
        ids: tree.members.map((member) => node.idOf(member)),
      })),
  );
}

function obstacleFor({ node, root }: OwnTree, readOnly: boolean): string | null {
  if (isShortLived(root)) return 'These end by themselves. Stop the loop that starts them.';
  if (node.state !== 'live') return `${node.host.name} does not answer; this is its last known state.`;
  return readOnly || obstacleOn(node) !== null ? `End it on ${node.host.name} yourself.` : null;
}

/** What a person may see of, and do to, their own processes; and the operators' side of their requests. */
export function ownFeature(
  context: ClusterContext,
  others: HandlersOf<typeof historyRoutes>,
): Feature<typeof ownRoutes> {
  const { fleet, clock } = context;
  const { actions, protections, warnings, pauses, limits } = enforcerOf(context);
  const timeRequests = new TimeRequests(actions, protections.snoozes);

  /** One answer for another's process and for none, so that ids cannot be probed. */
  function treeCalled(id: string, user: string): OwnTree {
    const identity = parseProcessId(id);
    const node = identity && fleet.nodeOf(identity);
    const tree = treesOf(node ? [node] : [], user).find(({ ids }) => ids.includes(id));
    if (!tree) throw new InputError('That is no rogue process of yours; it may have ended');
    return tree;
  }

  function deadlines(): (ids: readonly string[]) => number | null {
    const byProcess = new Map(
      warnings
        .pending()
        .toSorted((a, b) => b.deadline - a.deadline)
        .map(({ processId, deadline }) => [processKeyOf(processId), deadline]),
    );
    return (ids) =>
      ids.flatMap((id) => byProcess.get(processKeyOf(id)) ?? []).sort((a, b) => a - b)[0] ?? null;
  }

  function roguesOf(user: string): OwnRogue[] {
    const [deadlineOf, requests] = [deadlines(), timeRequests.all()];
    const trees = treesOf(fleet.nodes.values(), user);
    const hostCounts = new Map(
      [...groupBy(trees, ({ command }) => command)].map(([command, alike]) => [
        command,
        new Set(alike.map(({ host }) => host)).size,
      ]),
    );
    return trees.map((tree) => {
      const { node, host, root, lead, ids } = tree;
      const snooze = [...protections.snoozes.on(node)].find(([, members]) => members.has(lead))?.[0];
      const request = requests.findLast((each) => isAbout(each, tree));
      return {
        id: node.idOf(root),
        host,
        pid: lead.pid,
        args: lead.args || lead.name,
        processCount: ids.length,
        hostCount: hostCounts.get(tree.command) ?? 1,
        why: whyForOwner(node.view(root).reason) ?? 'It runs outside the scheduler.',
        deadline: deadlineOf(ids),
        snoozedUntil: snooze?.until ?? null,
        obstacle: obstacleFor(tree, context.readOnly),
        request: request ? { seconds: request.seconds, at: request.at, answer: request.answer } : null,
      };
    });
  }

  /** Not known is not gone: a request stays while its node is out of sight. */
  function isMoot(request: TimeRequest): boolean {
    const nodes = request.hosts.flatMap((host) => fleet.nodes.get(host) ?? []);
    if (nodes.some(({ state }) => state !== 'live')) return false;
    return !treesOf(nodes, request.user).some((tree) => isAbout(request, tree));
  }

  return {
    close: () => timeRequests.close(),
    handlers: {
      'own.get': async (_input, caller) => {
        const user = userOf(caller);
        await protections.wanted.update();
        // The search only narrows it down: it ignores case, and takes wildcards.
        const query = `user:"${user.replaceAll(/[^\p{L}\p{N}._@$-]/gu, '*')}"`;
        const search = { query, sort: 'cpu', descending: true, offset: 0, limit: MAX_SEARCHED } as const;
        const processes = pageOf(await fleet.ask(searchQuery, search), search).rows.filter(
          (row) => row.user === user,
        );
        return {
          user,
          rogues: roguesOf(user),
          warnings: warnings
            .pending()
            .filter((warning) => warning.user === user)
            .map(({ host, pid, args, deadline }) => ({ host, pid, args, deadline })),
          limits: limits
            .list(user)
            .filter((limit) => limit.user === user)
            .map(({ host, cpuPercent, memoryBytes, reason, until, state }) => ({
              host,
              cpuPercent,
              memoryBytes,
              reason,
              until,
              state,
            })),
          processes: processes.slice(0, MAX_ROWS).map(ownProcessOf),
          processCount: processes.length,
        };
      },
      'own.past': async (_input, caller) => {
        const user = userOf(caller);
        const since = clock.now() - PAST_MS;
        const [lives, { entries }] = await Promise.all([
          others['history.rogues'](
            { user, rangeMs: PAST_MS, until: null, offset: 0, limit: MAX_ROWS },
            caller,
          ),
          actions.auditReader.query({ user, since, limit: MAX_SEARCHED }),
        ]);
        return {
          rogues: lives.rows.map(({ id, host, args, firstSeenAt, lastSeenAt, cpuSeconds }) => ({
            id,
            host,
            args,
            firstSeenAt,
            lastSeenAt,
            cpuSeconds,
          })),
          actions: ownActionsIn(
            entries.filter((entry) => isOnCluster(context, entry)),
            user,
          ).slice(0, MAX_ROWS),
        };
      },
      'own.end': async ({ id }, caller) => {
        const user = userOf(caller);
        const tree = treeCalled(id, user);
        const obstacle = obstacleFor(tree, context.readOnly);
        if (obstacle !== null) throw new InputError(obstacle);
        const selection = { kind: 'ids', ids: tree.ids };
        const request = reapRequestSchema.parse({ requestId: `${OWN_REQUEST}${randomUUID()}`, selection });
        const requests = new Requests(actions, protections, warnings, pauses, user);
        const { results } = await requests.run(request, caller.operator);
        const own = results.filter((result) => (result.user ?? user) === user);
        const ended = own.filter(({ outcome }) => outcome === 'gone' || outcome === 'already-gone').length;
        return { ended, left: own.length - ended };
      },
      'own.askForTime': ({ id, seconds, reason, everywhere }, caller) => {
        const tree = treeCalled(id, userOf(caller));
        const { user, host, command } = tree;
        const trees = everywhere
          ? treesOf(fleet.nodes.values(), user).filter((each) => each.command === command)
          : [tree];
        const [hosts, ids] = [
          [...new Set([host, ...trees.map((each) => each.host)])],
          trees.flatMap((each) => each.ids),
        ];
        timeRequests.ask({ user, host, hosts, command, ids, seconds, reason }, caller.operator);
        return null;
      },
      'timeRequests.list': () => {
        const deadlineOf = deadlines();
        return timeRequests
          .waiting()
          .filter((request) => !isMoot(request))
          .map((request) => ({ ...request, deadline: deadlineOf(request.ids) }));
      },
      'timeRequests.answer': (answer, { operator }) => timeRequests.answer(answer, operator).then(() => null),
    },
  };
}
