import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import type { Input, Output, RouteName } from '../../../shared/contract';
import type { ClusterRequest } from '../../../shared/contract/session';
import { enforcerOf } from '../../act/enforce/enforcer';
import type { ServiceEvent } from '../../act/enforce/events';
import { ConnectionError, type Transport } from '../../node/transport/transport';
import type { SimulatedProcess } from '../../simulator/machine';
import { createEngine } from '../engine';
import type { Engine } from '../engine-api';
import type { ThreadOptions } from '../threads/engine-threads';
import { FakeMachine } from './fake-machine';
import { finish, useFakeTime } from './fake-time';

export type FakeConsole = Awaited<ReturnType<FakeSite['open']>>;

/** A rule that takes every rogue, with a breaker that stays out of the way. */
export const enforcing = (rule: object = {}, more: object = {}) => ({
  enforcement: {
    mode: 'enforce',
    grace: '1s',
    breaker: { nodes: 99, users: 99 },
    rules: [{ name: 'all', action: 'reap', ...rule }],
    ...more,
  },
});

/**
 * A data folder with real engines on a fake transport and clock. `n01` is also `n01-ib` and `10.0.0.1`. The ssh_config
 * called `twin` leads to two other machines with the same names.
 */
export class FakeSite {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), 'rackwarden-site-')));
  private readonly restoreTime = useFakeTime();
  readonly n01 = new FakeMachine('n01');
  readonly n02 = new FakeMachine('n02');
  readonly twins = [new FakeMachine('n01'), new FakeMachine('n02')] as const;
  readonly inventory = this.write('hosts', 'n01\nn02\n');
  readonly policyFile = this.writePolicy();
  /** The usual TARGETS. */
  readonly targets = { targets: { kind: 'inventory', file: this.inventory } } as const;
  /** Set before a console opens. */
  threads: ThreadOptions = {};
  private readonly engines = new Set<Engine>();
  private readonly reloads = new Set<() => Promise<void>>();

  write(name: string, text: string): string {
    writeFileSync(join(this.home, name), text);
    return join(this.home, name);
  }

  /** Reservations are the only allocations. */
  writePolicy(policy: object = {}, name = 'policy.yaml'): string {
    return this.write(name, stringify({ scheduler: 'none', minAge: '0s', ...policy }));
  }

  async setPolicy(policy: object): Promise<void> {
    this.writePolicy(policy);
    for (const reload of this.reloads) await finish(reload());
  }

  hosts(list: string, sshConfig?: string): ClusterRequest {
    return { targets: { kind: 'hosts', list }, ...(sshConfig && { sshConfig: this.write(sshConfig, '') }) };
  }

  /** A `watch` with the site's policy. */
  serve(request: ClusterRequest = this.targets, { readOnly = false, settles = true } = {}) {
    return this.open(
      { policyFile: this.policyFile, ...request },
      { lifetime: 'standing', readOnly, settles },
    );
  }

  /** One command, with no `--policy` unless the request has one. */
  async command<Value>(
    request: ClusterRequest,
    work: (console: FakeConsole) => Promise<Value>,
  ): Promise<Value> {
    const opened = await this.open(request);
    return work(opened).finally(opened.close);
  }

  engine(lifetime: 'once' | 'standing' = 'once', readOnly = false): Engine {
    const transportFor = ({ sshConfig = '' }) => this.transport(basename(sshConfig) === 'twin');
    const engine = createEngine({ home: this.home, lifetime, readOnly, transportFor, ...this.threads });
    this.engines.add(engine);
    return engine;
  }

  async open(
    request: ClusterRequest,
    { lifetime = 'once' as 'once' | 'standing', readOnly = false, settles = true } = {},
  ) {
    const engine = this.engine(lifetime, readOnly);
    const notices: string[] = [];
    engine.events.on('notice', ({ message }) => notices.push(message));
    const context = await finish(engine.open({ intervalSeconds: 1, ...request }));
    const { fleet, cluster } = context;
    const events: ServiceEvent[] = [];
    enforcerOf(context).actions.events.on('event', (event) => events.push(event));
    const reload = () => cluster.reloadPolicy();
    this.reloads.add(reload);
    if (settles) await finish(fleet.settle());

    async function call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
      const reply = await finish(engine.call(name, input));
      if (!reply.ok) throw new Error(reply.message);
      return reply.value;
    }
    const idOf = (machine: FakeMachine, { pid, startTicks }: SimulatedProcess) => {
      const node = [...fleet.nodes.values()].find(
        ({ snapshot }) => snapshot?.facts.bootId === machine.kernel.bootId,
      );
      return `${node?.host.name}:${machine.kernel.bootId}:${pid}:${startTicks}`;
    };
    return {
      engine,
      fleet,
      cluster,
      notices,
      events,
      call,
      idOf,
      status: () => call('enforcement.status', {}),
      audit: async (query: Input<'audit.query'> = {}) =>
        (await call('audit.query', { limit: 10_000, ...query })).entries.toReversed(),
      /** By default every rogue, in bulk. */
      reap: (request: Partial<Input<'reap.run'>> = {}) =>
        call('reap.run', {
          requestId: randomUUID(),
          selection: { kind: 'rogues' },
          action: { kind: 'terminate', graceSeconds: 1 },
          ...request,
        }),
      close: async () => {
        this.reloads.delete(reload);
        this.engines.delete(engine);
        await finish(engine.close());
      },
    };
  }

  async close(): Promise<void> {
    try {
      for (const engine of this.engines) await finish(engine.close());
    } finally {
      this.restoreTime();
      rmSync(this.home, { recursive: true });
    }
  }

  private transport(isTwin: boolean): Transport {
    const [first, second] = isTwin ? this.twins : [this.n01, this.n02];
    return {
      connect: ({ address }, signal) => {
        const [, number] = /^(?:n0|10\.0\.0\.)([12])(?:-ib)?(?:\.hpc\.example)?$/i.exec(address) ?? [];
        if (!number) return Promise.reject(new ConnectionError('network', 'no such host'));
        return (number === '1' ? first : second).connect(signal);
      },
      retry() {},
      close: async () => {},
    };
  }
}

/** A site that ends with the test. */
export function startFakeSite(): FakeSite {
  const site = new FakeSite();
  onTestFinished(() => site.close());
  return site;
}

/** `bash run.sh` in its first step, `python prep.py`. */
export function startScript(machine: FakeMachine, user: string) {
  const [shell, step] = machine.start(user, 'bash run.sh', {
    children: [{ command: 'python prep.py', memoryMiB: 500 }],
  });
  return { shell: shell!, step: step! };
}

export const startSleeper = (machine: FakeMachine, user: string) => machine.start(user, 'sleep 1000')[0]!;
