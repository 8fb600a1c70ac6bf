import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { enforcerOf } from '../../../main/act/enforce/enforcer';
import type { ServiceEvent } from '../../../main/act/enforce/events';
import { createEngine } from '../../../main/engine/engine';
import { withProcesses } from '../../../main/fleet/fleet';
import type { Input, Output, RouteName } from '../../../shared/contract';
import type { Verdict } from '../../../shared/verdict';
import { waitFor, type LabNode } from '../../lab';
import type { ClientFiles } from '../../lab/client-files';
import { bootIdOf, keyOf } from './witness';
import { inWorkers } from './workers';

export interface OperatorOptions {
  policy?: object;
  login?: string;
  home?: string;
  lifetime?: 'once' | 'standing';
  readOnly?: boolean;
  intervalSeconds?: number;
}

export type Operator = Awaited<ReturnType<typeof openOperator>>;

export function idOf(node: LabNode, pid: number): string {
  return `${node.name}:${bootIdOf(node)}:${keyOf(node, pid)}`;
}

/** An engine on the lab, as someone who reaps would use it. Reservations are the only allocations. */
export async function openOperator(lab: ClientFiles, options: OperatorOptions = {}) {
  const { login = 'admin', home = join(lab.dir, randomUUID()), lifetime = 'standing', readOnly } = options;
  mkdirSync(home, { recursive: true });
  const policyFile = join(home, 'policy.yaml');
  const writePolicy = (policy?: object) =>
    writeFileSync(policyFile, stringify({ scheduler: 'none', minAge: '0s', ...policy }));
  writePolicy(options.policy);
  const engine = createEngine({ home, lifetime, readOnly, ...inWorkers(1) });
  const context = await engine.open({
    targets: { kind: 'inventory', file: lab.inventory },
    sshConfig: lab.sshConfigFor(login),
    policyFile,
    intervalSeconds: options.intervalSeconds ?? 0.2,
  });
  const events: ServiceEvent[] = [];
  const enforcer = enforcerOf(context);
  enforcer.actions.events.on('event', (event) => events.push(event));
  await context.fleet.settle();

  async function call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    const reply = await engine.call(name, input);
    if (!reply.ok) throw new Error(`${reply.code}: ${reply.message}`);
    return reply.value;
  }
  const audit = async (query: Input<'audit.query'> = {}) =>
    (await call('audit.query', { limit: 10_000, ...query })).entries.toReversed();

  return {
    home,
    fleet: context.fleet,
    enforcer,
    events,
    call,
    audit,
    close: () => engine.close(),
    async setPolicy(policy?: object) {
      writePolicy(policy);
      await context.cluster.reloadPolicy();
    },
    /** Gives the process's id once it has the verdict as the program that it runs now: an `exec` can unsettle it. */
    async awaitVerdict(node: LabNode, pid: number, verdict: Verdict = 'rogue') {
      const id = idOf(node, pid);
      await waitFor(`${pid} to be ${verdict}`, () =>
        withProcesses(context.fleet, [id], () => {
          const found = context.fleet.find(id);
          const view = found?.node.view(found.process);
          return view?.verdict === verdict && view.args === node.process(pid)?.args;
        }),
      );
      return id;
    },
    reap(
      ids: string[],
      { override = false, ...request }: Partial<Input<'reap.run'>> & { override?: boolean } = {},
    ) {
      const action = { kind: 'terminate', graceSeconds: 0.5 } as const;
      return call('reap.run', {
        requestId: randomUUID(),
        selection: { kind: 'ids', ids, override },
        action,
        ...request,
      });
    },
    /** What the log says of one process: "intent TERM", "outcome gone"... */
    async story(id: string) {
      const entries = (await audit()).filter(({ processId }) => processId === id);
      return entries.map(({ event, action, outcome }) => `${event} ${outcome ?? action}`);
    },
  };
}

/** An operator that ends with the test. */
export async function startOperator(lab: ClientFiles, options: OperatorOptions = {}) {
  const operator = await openOperator(lab, options);
  onTestFinished(operator.close);
  return operator;
}

/** Ends whatever the lab's users are running, by PID. */
export async function clearUsers(node: LabNode): Promise<void> {
  await waitFor(`${node.name} to be empty`, async () => {
    const pids = node
      .processes()
      .flatMap(({ pid, uid, state }) => (uid > 2000 && uid < 3000 && state !== 'Z' ? [pid] : []));
    if (pids.length > 0) await node.tryRun(`kill -KILL ${pids.join(' ')}`);
    return pids.length === 0;
  });
}
