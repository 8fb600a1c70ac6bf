import type { AdapterSettings } from '../../config/policy/scheduler-settings';
import type { Adapter } from '../adapter';
import { scriptRunner } from '../sections';
import { readAnswer } from './answer';
import askScript from './ask.sh?raw';
import drainScript from './drain.sh?raw';
import environment from './environment.sh?raw';

export function gridEngineAdapter({ path = '', settingsFile = '' }: AdapterSettings<'gridengine'>): Adapter {
  const run = scriptRunner({ path, settings_file: settingsFile }, environment);
  return {
    label: 'Grid Engine',
    containerKind: 'gridengine',
    intervalMs: 15_000,
    ask: async (connection) => readAnswer(await run(connection, 'gridengine', {}, askScript)),
    // Grid Engine has nowhere to keep the reason.
    async drain(connection, node) {
      await run(connection, 'gridengine-drain', { node, flag: '-d' }, drainScript);
    },
    async resume(connection, node) {
      await run(connection, 'gridengine-drain', { node, flag: '-e' }, drainScript);
    },
  };
}
