import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { SCHEDULER_KINDS, type SchedulerStatus } from '../../../shared/scheduler';
import { asking, answer } from '../../rules/testing/scene';
import type { NodeAllocations } from '../../schedulers/evidence';
import { TESTED_AGAINST } from '../../schedulers/tested-against';
import { examineScheduler } from './examine-scheduler';

const manual = readFileSync(new URL('../../../docs/schedulers.md', import.meta.url), 'utf8');

function examined(given: Partial<NodeAllocations>) {
  const said = answer([], given);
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

const UNKNOWN_NODE = { doubt: 'Slurm does not know a node named n01', unmatched: 'unknown-node' } as const;

it('passes a login node that the scheduler does not know, and only that', () => {
  const statusOf = (given: Partial<NodeAllocations>) =>
    examineScheduler('n01', asking(answer([], given)), [], true)[0]?.status;
  expect([UNKNOWN_NODE, { doubt: 'Slurm could not be asked' }].map(statusOf)).toEqual(['ok', 'failed']);
});

it('advises another name only for a node that the scheduler cannot place', () => {
  const fixFor = (given: Partial<NodeAllocations>) => examined(given)[0]?.fix;
  expect(fixFor(UNKNOWN_NODE)).toContain('another name');
  expect(fixFor({ doubt: "Slurm's node n01 could be a or b", unmatched: 'shared-name' })).toContain(
    'another name',
  );
  expect(fixFor({ doubt: 'qstat lists 0 of the 3 slots that are in use' })).toContain('docs/schedulers.md');
});
