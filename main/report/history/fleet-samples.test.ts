import { expect, test } from 'vitest';
import { measureLiveJobs } from '../views/dashboard-cluster';
import { fleetSamples } from './fleet-samples';

function job(id: string, phase: string, cores: number) {
  return {
    id,
    phase,
    scheduler: 'slurm',
    state: '',
    aliases: [],
    user: 'u2001',
    allocated: { cores, memoryBytes: null },
  };
}

async function trackedArray(jobs: object[]) {
  const view = { status: { state: 'complete' }, jobs, nodes: [], queues: [], vitals: null };
  const fleet = { nodes: new Map(), schedulers: { views: () => [view], mode: () => 'asking' } };
  const usage = { jobs: new Map(), containers: null };
  const samples = fleetSamples(fleet, usage, await measureLiveJobs(usage, [view]), (id) => id === '42_*');
  return samples.find(({ subject }) => subject === '42_*')?.figures;
}

test('a tracked array keeps its series as its tasks start', async () => {
  expect(await trackedArray([job('42_[1-3]', 'pending', 24)])).toMatchObject({
    allocatedCores: 0,
    demandCores: 24,
  });
  expect(await trackedArray([job('42_[2-3]', 'pending', 16), job('42_1', 'live', 8)])).toMatchObject({
    allocatedCores: 8,
    demandCores: 24,
  });
});
