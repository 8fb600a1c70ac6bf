import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import type { Input, Output, RouteName } from '../shared/contract';
import type { RogueTree } from '../shared/contract/rogues';
import type { Reply } from '../shared/contract/route';
import { formatCount } from '../shared/format';
import { groupBy } from '../shared/group-by';
import { qualified } from '../shared/in-cluster';
import { parseProcessId } from '../shared/process';
import { isShortLived } from '../shared/short-lived';
import { startProbe } from './probes/rpc';
import type { SimulatorProbe } from './probes/simulator';
import { atMost, median, type Row, type Trees } from './report';

const SERVICES = ['alpha', 'beta', 'gamma', 'delta', 'epsilon'];
const NODES = 2000;
const PROCESSES = 100;
/** Five services and their nodes share this machine. */
const INTERVAL_SECONDS = 30;
const PAGE = 10_000;

interface Service extends AsyncDisposable {
  origin: string;
  token: string;
  call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<Output<Name>>;
}

async function serve(cli: string, home: string, args: string[]): Promise<Service> {
  const child = spawn(process.execPath, [cli, 'serve', '--port', '0', ...args], {
    env: { ...process.env, RACKWARDEN_HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const [, origin = '', token = ''] = await new Promise<RegExpExecArray>((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      const address = /(http:\S+)\/#token=(\S+)/.exec(line);
      if (address) resolve(address);
    });
    void exited.then(() => reject(new Error('serve has ended')));
  });
  return {
    origin,
    token,
    async call(name, input) {
      const request = {
        method: 'POST',
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify(input),
      };
      const reply = (await (await fetch(`${origin}/api/${name}`, request)).json()) as Reply<
        Output<typeof name>
      >;
      if (!reply.ok) throw new Error(`${name}: ${reply.message}`);
      return reply.value;
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await exited;
    },
  };
}

async function treesOf(service: Service): Promise<RogueTree[]> {
  const { total, rows } = await service.call('rogues.trees', { limit: PAGE });
  if (total > rows.length) throw new Error(`more than ${PAGE} rogue trees`);
  return rows;
}

/** One console over five services, each with simulated nodes of its own. */
export async function* services({ own }: Trees): AsyncGenerator<Row> {
  const folder = mkdtempSync(join(tmpdir(), 'rackwarden-bench-'));
  const running: AsyncDisposable[] = [];
  try {
    const members = new Map<string, Service>();
    for (const name of SERVICES) {
      const simulator = startProbe<SimulatorProbe>(own.probes, 'simulator');
      running.push(simulator);
      const { inventory, sshConfig } = await simulator.remote.start(NODES, PROCESSES);
      const args = ['-i', inventory, '-F', sshConfig, '--interval', String(INTERVAL_SECONDS)];
      const service = await serve(own.cli, join(folder, name), args);
      running.push(service);
      await service.call('fleet.wait', {});
      writeFileSync(join(folder, `${name}.token`), service.token);
      members.set(name, service);
    }
    const clusters = [...members].map(
      ([name, { origin }]) => [name, { service: origin, tokenFile: `${name}.token` }] as const,
    );
    writeFileSync(join(folder, 'site.yaml'), stringify({ clusters: Object.fromEntries(clusters) }));
    const front = await serve(own.cli, folder, ['--all-clusters']);
    running.push(front);
    await front.call('fleet.wait', {});
    yield* measure(front, members);
  } finally {
    for (const each of running.toReversed()) await each[Symbol.asyncDispose]();
    rmSync(folder, { recursive: true });
  }
}

async function* measure(front: Service, members: ReadonlyMap<string, Service>): AsyncGenerator<Row> {
  const direct = async (): Promise<Set<string>> => {
    const lists = [...members].map(async ([name, service]) =>
      (await treesOf(service)).flatMap(({ ids }) => ids.map((id) => qualified(name, id))),
    );
    return new Set((await Promise.all(lists)).flat());
  };
  const { states } = await front.call('fleet.summary', {});
  // Rogues come and go, so those count that the services list both before and after.
  const [before, trees, after] = [await direct(), await treesOf(front), await direct()];
  const ids = trees.flatMap((tree) => tree.ids);
  const listed = new Set(ids);
  const missing = [...before].filter((id) => after.has(id) && !listed.has(id)).length;
  const figure = `${formatCount(ids.length)} rogue processes in ${formatCount(trees.length)} trees, on ${formatCount(states.live)} live nodes`;
  yield { work: `One console over ${members.size} services`, figure };
  yield { work: 'Rogues that it does not list', figure: String(missing), reach: atMost(missing, 0) };

  const inboxMs: number[] = [];
  for (let round = 0; round < 5; round++, await sleep(1000)) {
    const start = performance.now();
    await front.call('rogues.inbox', {});
    inboxMs.push(performance.now() - start);
  }
  yield { work: 'Its inbox, median', figure: `${median(inboxMs).toFixed(0)} ms` };

  const start = performance.now();
  const selection = { kind: 'ids', ids } as const;
  const { results, failures = [] } = await front.call('reap.run', { requestId: randomUUID(), selection });
  const outcomes = [
    ...groupBy(results, ({ outcome, detail }) =>
      outcome.endsWith('gone') ? outcome : `${outcome} (${detail})`,
    ),
  ].map(([outcome, { length }]) => `${formatCount(length)} ${outcome}`);
  const taken = `${((performance.now() - start) / 1000).toFixed(0)} s`;
  yield { work: 'Reaping them all through it', figure: [taken, ...outcomes, ...failures].join(', ') };
  await Promise.all([...members.values()].map((service) => service.call('fleet.wait', {})));
  const hasProcess = (id: string): boolean => !isShortLived(parseProcessId(id) ?? { pid: 0 });
  const left = [...(await direct())].filter((id) => listed.has(id) && hasProcess(id)).length;
  yield { work: 'Processes that the services still list', figure: String(left), reach: atMost(left, 0) };
}
