import type { ScheduledNode } from './batch-system';
import type { SimulatedCluster } from './cluster';

/** One script that the console has sent to a simulated node. */
export interface ScriptRun {
  cluster: SimulatedCluster;
  plan: ScheduledNode;
  variables: Record<string, string>;
  /** The lines that follow the script on stdin. Ends when the channel closes. */
  input: AsyncIterable<string>;
  print: (lines: string[]) => void;
  printError: (lines: string[]) => void;
}

/** Does what the script of one purpose would do on a real node, and gives its exit status. */
export type StandIn = (run: ScriptRun) => number | Promise<number>;
