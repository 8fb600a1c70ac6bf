import { isShortLived } from '../../../../shared/short-lived';
import { listsNode } from '../../../config/inventory/host-match';
import { type LocalNode, shardQuery } from '../../../fleet/shard-query';
import { ancestorsOf } from '../../../node/model/ancestry';
import type { NodeSnapshot, Process } from '../../../node/model/snapshot';
import { ownCgroupOf } from './node-script';

/** What one user runs on one node, as far as a limit is concerned. */
export interface Presence {
  host: string;
  isLoginNode: boolean;
  /** Null if the node has not met the name. */
  uid: number | null;
  name: string | null;
  /** Their processes outside jobs, by where they are. `loose` ones are in no cgroup, and can be put in one. */
  count: number;
  inOwnCgroup: number;
  loose: number[];
  /** Those that have been. */
  moved: number[];
  /** A cgroup that is named after them and holds some of those. */
  cgroup: string | null;
  /** A job's process, of any owner, is in a cgroup that is named after them. */
  holdsJob: boolean;
  isExempt: boolean;
  /** Changes with a new login. */
  sessions: number[];
}

/** An exemption is judged before a job is, so the verdict alone would miss an exempt user's job. */
const LAUNCHERS = /^(?:slurmstepd|sge_shepherd|pbs_mom|condor_starter|sbatchd)/;

function uidOf({ userNames }: NodeSnapshot, user: string): number | null {
  const named = [...userNames].find(([, name]) => name === user)?.[0];
  return named ?? (/^\d{1,10}$/.test(user) ? Number(user) : null);
}

function presenceOn(node: LocalNode, snapshot: NodeSnapshot, user: string, isLoginNode: boolean): Presence {
  const uid = uidOf(snapshot, user);
  const presence: Presence = {
    host: node.host.name,
    isLoginNode,
    uid,
    name: snapshot.userNames.get(uid ?? -1) ?? null,
    count: 0,
    inOwnCgroup: 0,
    loose: [],
    moved: [],
    cgroup: null,
    holdsJob: false,
    isExempt: false,
    sessions: [],
  };
  if (uid === null) return presence;
  const ownNames = new Set([`user-${uid}.slice`, snapshot.userNames.get(uid) ?? String(uid)]);
  const namedCgroupOf = ({ cgroups }: Process): string | undefined =>
    cgroups.flatMap((path) => {
      const folders = path.split('/');
      const depth = folders.findIndex((folder) => ownNames.has(folder));
      return depth < 0 || folders.includes('..') ? [] : folders.slice(0, depth + 1).join('/');
    })[0];
  const isInJob = (process: Process): boolean =>
    node.judgements.get(process)?.verdict === 'managed' ||
    Boolean(process.container?.job) ||
    ancestorsOf(snapshot.processes, process).some((above) => above.uid === 0 && LAUNCHERS.test(above.name));
  const sessions = new Set<number>();
  for (const process of snapshot.processes.values()) {
    const cgroup = namedCgroupOf(process);
    if ((process.uid !== uid && cgroup === undefined) || isShortLived(process)) continue;
    if (isInJob(process)) {
      presence.holdsJob ||= cgroup !== undefined;
      continue;
    }
    if (process.uid !== uid) continue;
    const { reason } = node.judgements.get(process) ?? {};
    presence.count++;
    presence.isExempt ||= reason === 'policy';
    sessions.add(process.session);
    if (cgroup !== undefined) {
      presence.inOwnCgroup++;
      presence.cgroup ??= cgroup;
      if (cgroup === ownCgroupOf(uid)) presence.moved.push(process.pid);
    } else if (
      process.container === null &&
      process.cgroups.includes('/') &&
      reason !== 'scheduler-unavailable'
    )
      presence.loose.push(process.pid);
  }
  return { ...presence, sessions: [...sessions] };
}

/** Without `hosts`: the login nodes, and those where the user runs something outside a job. */
export const presenceQuery = shardQuery(
  'limitPresence',
  ({ nodes, policy }, { user, hosts }: { user: string; hosts?: string[] }) =>
    (hosts?.flatMap((host) => nodes.get(host) ?? []) ?? [...nodes.values()]).flatMap((node) => {
      if (node.state !== 'live' || !node.snapshot) return [];
      const presence = presenceOn(node, node.snapshot, user, listsNode(policy.loginNodes.hosts, node.names));
      return hosts || presence.isLoginNode || presence.count > 0 ? [presence] : [];
    }),
);
