import type { Fleet } from '../../main/fleet/fleet';
import { gapsOf } from '../../main/report/views/gaps';
import type { Input, Output, RouteName } from '../../shared/contract';
import { InputError } from '../../shared/errors';
import { plural } from '../../shared/format';
import { warn } from './output';
import { clusterRequestOf, type TargetOptions } from './targets';
import { askOnTerminal } from './terminal';

export interface Cluster {
  fleet: Fleet;
  simulated: boolean;
  /** The host whose scheduler gives the list of nodes, if the cluster is of that kind. */
  head: string | undefined;
  /** Waits for verdicts, and says on stderr what could not be read. True if that is nothing. */
  read: () => Promise<boolean>;
  /** Throws where the route fails: an `InputError` if the user can mend it. */
  call: <Name extends RouteName>(name: Name, input: Input<Name>) => Promise<Output<Name>>;
}

/** Opens the cluster for one command, and closes it again whatever happens. */
export async function withCluster(
  options: TargetOptions,
  work: (cluster: Cluster) => Promise<void>,
): Promise<void> {
  const spec = clusterRequestOf(options);
  const [{ createEngine }, { defaultHome }] = await Promise.all([
    import('../../main/engine/engine'),
    import('../../main/config/site/home'),
  ]);
  const engine = createEngine({
    home: defaultHome(),
    lifetime: 'once',
    readOnly: options.readOnly,
    ask: askOnTerminal,
  });
  engine.events.on('notice', ({ message }) => warn(message));
  const call: Cluster['call'] = async (name, input) => {
    const reply = await engine.call(name, input);
    if (reply.ok) return reply.value;
    throw reply.code === 'bad-input' || reply.code === 'read-only'
      ? new InputError(reply.message)
      : new Error(reply.message);
  };
  try {
    const {
      fleet,
      cluster: { simulated, head },
    } = await engine.open(spec);
    if (simulated) warn('this cluster is simulated');
    else if (process.stderr.isTTY) warn(`reading ${plural(fleet.nodes.size, 'node')}…`);
    const read = async (): Promise<boolean> => {
      await fleet.settle();
      const gaps = gapsOf(fleet, head);
      for (const gap of gaps) warn(gap);
      return gaps.length === 0;
    };
    await work({ fleet, simulated, head, read, call });
  } finally {
    await engine.close();
  }
}
