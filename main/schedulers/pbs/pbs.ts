import type { AdapterSettings } from '../../config/policy/scheduler-settings';
import type { Adapter } from '../adapter';
import { scriptRunner } from '../sections';
import { readAnswer } from './answer';
import askScript from './ask.sh?raw';
import drainScript from './drain.sh?raw';
import environment from './environment.sh?raw';

/** OpenPBS and PBS Professional. */
export function pbsAdapter({ path = '' }: AdapterSettings<'pbs'>): Adapter {
  const run = scriptRunner({ path }, environment);
  return {
    label: 'PBS',
    containerKind: 'pbs',
    intervalMs: 30_000,
    ask: async (connection) => readAnswer(await run(connection, 'pbs', {}, askScript)),
    async drain(connection, node, reason) {
      await run(connection, 'pbs-drain', { node, flag: '-o', reason }, drainScript);
    },
    async resume(connection, node) {
      await run(connection, 'pbs-drain', { node, flag: '-r', reason: '' }, drainScript);
    },
  };
}
