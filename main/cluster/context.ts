import type { Caller, HandlersOf, Route } from '../../shared/contract/route';
import type { Clock } from '../base/clock';
import type { Thread } from '../base/threads';
import type { Policy } from '../config/policy/policy';
import type { Fleet, FleetNode } from '../fleet/fleet';
import type { Machines } from './machines/machines';
import type { Services } from './machines/services';

export interface OpenCluster {
  id: string;
  name: string;
  simulated: boolean;
  /** The host whose scheduler gives the list of nodes, if the cluster is of that kind. */
  head: string | undefined;
  /** It is in the site file, or saved. */
  isNamed: boolean;
  /** The file that holds the policy now. It need not exist yet. */
  readonly policyFile: string;
  /** The targets may be only some of the nodes that the policy is for. */
  readonly isPartial: boolean;
  /** Reads the policy file again now; an edit is also noticed without this. */
  reloadPolicy(): Promise<void>;
}

/** A policy besides the one in use, whose protections hold on a node too. */
export interface FurtherPolicy {
  /** As in "… would spare it". */
  label: string;
  file: string | null;
  /** The cause, if it cannot be read. Null if it is the one in use, and only the `logins` differ. */
  policy: Policy | string | null;
  /** The accounts that it exempts because its service logs in with them. */
  logins: readonly string[];
}

/** The policies that bear on the open cluster's nodes. */
export interface Policies {
  /** Null if the cluster has none of its own. The rules of one that is taken from another are that one's to apply. */
  readonly ownFile: string | null;
  /** Those that are not in use here, and whose protections hold on the node all the same. */
  furtherOn(node: FleetNode): FurtherPolicy[];
  /** Picks up what other consoles and the site file have changed. Rejects if that cannot be read. */
  review(): Promise<void>;
  /** Settles once an edit that has just been saved is in use, so that an exemption stops the very next signal. */
  awaitEdit(): Promise<void>;
}

export interface ClusterContext {
  cluster: OpenCluster;
  fleet: Fleet;
  machines: Machines;
  services: Services;
  policies: Policies;
  clock: Clock;
  /** In a worker, unless the engine serves one command or has been given no way to start one. */
  startThread(role: 'history' | 'audit' | 'auditWrites'): Thread;
  /** The data folder, which other consoles may be using at the same time. */
  home: string;
  /** A `once` engine serves one command: it records no history and enforces nothing. */
  lifetime: 'once' | 'standing';
  readOnly: boolean;
  /** Shows a standing problem in the console and the service's log; null clears it. */
  notify(key: string, message: string | null): void;
}

/** One part of the contract, alive while its cluster is open. */
export interface Feature<Routes extends Record<string, Route>> {
  handlers: HandlersOf<Routes>;
  /** Read-only mode has refused an action, whichever feature's it was. The input is not validated. */
  refused?(name: string, input: unknown, caller: Caller): void;
  close?(): void | Promise<void>;
}
