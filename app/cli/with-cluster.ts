import type { Input, Output, RouteName } from '../../shared/contract';
import { InputError, messageOf } from '../../shared/errors';
import { plural } from '../../shared/format';
import { print, printJson, warn, warnOnce } from './output';
import { startEngine } from './start-engine';
import { clusterRequestOf, type TargetOptions } from './targets';
import { askOnTerminal } from './terminal';

export interface Cluster {
  simulated: boolean;
  /** The names, with `--all-clusters`. */
  clusters: string[] | undefined;
  /** Waits for verdicts, and says on stderr what could not be read. True if that is nothing. */
  read: () => Promise<boolean>;
  /** Throws where the route fails: an `InputError` if the user can mend it. */
  call: <Name extends RouteName>(name: Name, input: Input<Name>) => Promise<Output<Name>>;
}

/** Opens the cluster for one command, and closes it again whatever happens. */
export async function withCluster(
  options: TargetOptions,
  work: (cluster: Cluster) => Promise<void>,
  subject = 'this cluster',
): Promise<void> {
  const spec = clusterRequestOf(options);
  const { engine } = await startEngine({ lifetime: 'once', readOnly: options.readOnly, ask: askOnTerminal });
  // A service that is out of reach is among the gaps, or is why a route fails.
  engine.events.on('notice', ({ key, message }) => /^(?:service|open)(?: |$)/.test(key) || warn(message));
  const call: Cluster['call'] = async (name, input) => {
    const reply = await engine.call(name, input);
    if (reply.ok) return reply.value;
    throw reply.code === 'bad-input' || reply.code === 'read-only'
      ? new InputError(reply.message)
      : new Error(reply.message);
  };
  try {
    await engine.open(spec);
    // Whether another service's cluster is simulated shows once it has answered.
    const { nodeCount } = await call('fleet.summary', {});
    const { clusters } = await call('session.get', {});
    const sessions = await Promise.all(
      (clusters ?? [undefined]).map((name) => call('session.get', { cluster: name })),
    );
    const simulated = sessions.flatMap((session) => (session.cluster?.simulated ? [session.cluster] : []));
    if (clusters) for (const { spec: own } of simulated) warn(`${own.name} is simulated`);
    else if (simulated.length > 0) warn(`${subject} is simulated`);
    if (simulated.length < sessions.length && process.stderr.isTTY)
      warn(`reading ${plural(nodeCount, 'node')}…`);
    const read = async (): Promise<boolean> => {
      const { gaps } = await call('fleet.wait', {});
      for (const gap of gaps) warnOnce(gap);
      return gaps.length === 0;
    };
    await work({ simulated: simulated.length === sessions.length, clusters, read, call });
  } finally {
    await engine.close();
  }
}

/** Asks one cluster, or with `--all-clusters` each. One that fails is said on stderr, and its value is null. */
export function askEach<Value>(
  { clusters }: Cluster,
  ask: (cluster: string | undefined) => Promise<Value>,
): Promise<{ cluster: string | undefined; value: Value | null }[]> {
  if (!clusters) return ask(undefined).then((value) => [{ cluster: undefined, value }]);
  return Promise.all(
    clusters.map(async (cluster) => {
      const value = await ask(cluster).catch((error: unknown) => {
        warnOnce(`${cluster}: ${messageOf(error)}`);
        return null;
      });
      return { cluster, value };
    }),
  );
}

/** As for one cluster; or each under its name, and in JSON in a list called `clusters`. */
export async function printEach<Value extends object>(
  answers: readonly { cluster: string | undefined; value: Value | null }[],
  json: boolean | undefined,
  linesOf: (value: Value) => string[] | Promise<string[]>,
): Promise<void> {
  const [first] = answers;
  if (first?.value && first.cluster === undefined)
    return json ? printJson(first.value) : print(await linesOf(first.value));
  if (json)
    return printJson({
      clusters: answers.map(({ cluster, value }) => ({ cluster, reached: value !== null, ...value })),
    });
  for (const [index, { cluster, value }] of answers.entries())
    print([
      ...(index > 0 ? [''] : []),
      `== ${cluster}`,
      ...(value ? await linesOf(value) : ['Out of reach']),
    ]);
}
