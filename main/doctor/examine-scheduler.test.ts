import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { SCHEDULER_KINDS, type SchedulerStatus } from '../../shared/scheduler';
import { asking, testimony } from '../rules/testing/scene';
import type { SchedulerTestimony } from '../schedulers/evidence';
import { TESTED_AGAINST } from '../schedulers/tested-against';
import { examineScheduler } from './examine-scheduler';

const manual = readFileSync(new URL('../../docs/schedulers.md', import.meta.url), 'utf8');

function examined(given: Partial<SchedulerTestimony>) {
  const said = testimony([], given);
  return examineScheduler('n01', asking(said), [{ label: said.label, state: 'complete' } as SchedulerStatus]);
}

it.each(SCHEDULER_KINDS)('doctor and the manual say the same of what %s was tested against', (kind) => {
  const { real, what } = TESTED_AGAINST[kind];
  const row = manual.split('\n').find((line) => line.startsWith('|') && line.includes(`\`${kind}\``));
  expect(row).toContain(`| ${what} `);
  const message = examined({ kind, doubt: 'down' })[1]?.message ?? '';
  expect(message.toLowerCase()).toContain(what.toLowerCase());
  expect(message.includes('not tested against the real')).toBe(!real);
});

it('passes a login node that the scheduler does not know, and only that', () => {
  const statusOf = (doubt: string) =>
    examineScheduler('n01', asking(testimony([], { doubt })), [], true)[0]?.status;
  expect(['Slurm does not know a node named n01', 'Slurm could not be asked'].map(statusOf)).toEqual([
    'ok',
    'failed',
  ]);
});

it('advises another name only for a node that the scheduler cannot place', () => {
  const fixFor = (doubt: string) => examined({ doubt })[0]?.fix;
  expect(fixFor('Slurm does not know a node named n01')).toContain('another name');
  expect(fixFor("Slurm's node n01 could be a or b; set nodeNames in the policy")).toContain('another name');
  expect(fixFor('qstat lists 0 of the 3 slots that are in use in batch.q@n01')).toContain(
    'docs/schedulers.md',
  );
});
