import type { Connection } from '../../transport/transport';
import type { Adapter } from '../adapter';
import { runSections, type Sections } from '../sections';
import type { AdapterSettings } from '../settings';
import { readAnswer } from './answer';
import askScript from './ask.sh?raw';
import drainScript from './drain.sh?raw';
import environment from './environment.sh?raw';
import { JOB_FIELDS } from './jobs';

export function slurmAdapter({ path = '' }: AdapterSettings<'slurm'>, probing: boolean): Adapter {
  const run = (
    connection: Connection,
    purpose: string,
    variables: Record<string, string>,
    body: string,
  ): Promise<Sections> => runSections(connection, purpose, { path, ...variables }, environment + body);

  return {
    label: 'Slurm',
    containerKind: 'slurm',
    intervalMs: 15_000,
    async ask(connection) {
      const variables = { fields: JOB_FIELDS.join(' '), probing: probing ? 'yes' : '' };
      return readAnswer(await run(connection, 'slurm', variables, askScript));
    },
    async drain(connection, node, reason) {
      // Slurm prints a reason as it is, where a second line could pass for another node.
      const variables = { node, state: 'DRAIN', reason: reason.replaceAll(/\p{Cc}+/gu, ' ') };
      await run(connection, 'slurm-drain', variables, drainScript);
    },
    async resume(connection, node) {
      await run(connection, 'slurm-drain', { node, state: 'RESUME', reason: '' }, drainScript);
    },
  };
}
