import type { Caller, HandlersOf, Route } from '../../shared/contract/route';
import type { Clock } from '../clock';
import type { Fleet } from '../fleet/fleet';

export interface OpenCluster {
  id: string;
  name: string;
  simulated: boolean;
  /** The file that holds the policy. It need not exist yet. */
  policyFile: string;
  /** Reads the policy file again now; an edit is also noticed without this. */
  reloadPolicy(): Promise<void>;
}

export interface FeatureContext {
  cluster: OpenCluster;
  fleet: Fleet;
  clock: Clock;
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
