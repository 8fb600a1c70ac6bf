import { createInterface } from 'node:readline';
import { split } from 'shlex';
import type { ServerChannel } from 'ssh2';
import { LIMIT_PURPOSE } from '../act/enforce/limits/node-script';
import { REAP_PURPOSE } from '../act/reap/protocol';
import { COLLECTOR_PURPOSE } from '../node/collect/protocol';
import { LEFTOVERS_PURPOSE } from '../report/leftovers/scan';
import type { ScheduledNode } from './batch-system';
import type { SimulatedCluster } from './cluster';
import { collector } from './collector';
import { leftovers } from './leftovers';
import { limits } from './limits';
import { logins } from './logins';
import { reaper } from './reaper';
import type { StandIn } from './script-run';
import { slurmDrain, slurmQuery } from './slurm';

const STAND_INS = new Map<string, StandIn>([
  [COLLECTOR_PURPOSE, collector],
  [REAP_PURPOSE, reaper],
  [LEFTOVERS_PURPOSE, leftovers],
  [LIMIT_PURPOSE, limits],
  ['logins', logins],
  ['slurm', slurmQuery],
  ['slurm-drain', slurmDrain],
]);

interface Script {
  purpose: string;
  variables: Record<string, string>;
  /** What `runScript` echoes ahead of a script. */
  echoed: string[];
}

const COMMAND_NOT_FOUND = 127;

/** Reads what `buildScript` writes. Null if the input ends first. */
async function readScript(lines: AsyncIterator<string>): Promise<Script | null> {
  const script: string[] = [];
  while (script.at(-1) !== 'exit; } # end') {
    const next = await lines.next();
    if (next.done) return null;
    script.push(next.value);
  }
  const header = script.findIndex((line) => line.startsWith('{ # rackwarden '));
  const assignments = split(script.slice(header + 1, script.indexOf('# body')).join('\n'));
  return {
    purpose: script[header]?.slice('{ # rackwarden '.length) ?? '',
    echoed: script.slice(0, header).flatMap((line) => /^echo ([\w-]+)/.exec(line)?.[1] ?? []),
    variables: Object.fromEntries(
      assignments.map((text) => [text.slice(0, text.indexOf('=')), text.slice(text.indexOf('=') + 1)]),
    ),
  };
}

/** Stands in for `sh -s`. It runs nothing: a script is known by its header and answered from the simulation. */
export async function serveShell(
  channel: ServerChannel,
  cluster: SimulatedCluster,
  plan: ScheduledNode,
): Promise<number> {
  const reader = createInterface({ input: channel });
  channel.once('close', () => reader.close());
  const lines = reader[Symbol.asyncIterator]();
  const script = await readScript(lines);
  if (script === null) return 0;
  const standIn = STAND_INS.get(script.purpose);
  const printTo = (stream: NodeJS.WritableStream) => (text: string[]) => {
    if (channel.writable && text.length > 0) stream.write(`${text.join('\n')}\n`);
  };
  const [print, printError] = [printTo(channel), printTo(channel.stderr)];
  print(script.echoed);
  printError(script.echoed);
  if (standIn === undefined) {
    printError([`A simulated node cannot do this (${script.purpose})`]);
    return COMMAND_NOT_FOUND;
  }
  const input = { [Symbol.asyncIterator]: () => lines };
  return standIn({ cluster, plan, variables: script.variables, input, print, printError });
}
