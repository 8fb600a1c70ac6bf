import type { AdapterSettings } from '../../config/policy/scheduler-settings';
import type { Adapter } from '../adapter';
import { scriptRunner } from '../sections';
import { readAnswer } from './answer';
import askScript from './ask.sh?raw';
import drainScript from './drain.sh?raw';
import environment from './environment.sh?raw';
import { JOB_FIELDS } from './jobs';

export function slurmAdapter({ path = '' }: AdapterSettings<'slurm'>, probing: boolean): Adapter {
  const run = scriptRunner({ path }, environment);
  return {
    label: 'Slurm',
    containerKind: 'slurm',
    intervalMs: 15_000,
    async ask(connection) {
      const variables = { fields: JOB_FIELDS.join(' '), probing: probing ? 'yes' : '' };
      return readAnswer(await run(connection, 'slurm', variables, askScript));
    },
    async drain(connection, node, reason) {
      await run(connection, 'slurm-drain', { node, state: 'DRAIN', reason }, drainScript);
    },
    async resume(connection, node) {
      await run(connection, 'slurm-drain', { node, state: 'RESUME', reason: '' }, drainScript);
    },
  };
}
