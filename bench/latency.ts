import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '../e2e/lab';
import { startSlurmLab } from '../e2e/lab/slurm';
import type { EngineProbe } from './probes/engine';
import { startProbe } from './probes/rpc';
import { disposable } from './real-nodes';
import { atMost, median, type Row, type Trees } from './report';

const ROGUES = 12;
const INTERVAL_SECONDS = 2;
const SLURM_INTERVAL_SECONDS = 15;

/** At a `minAge` of 0 a rogue waits for a scheduler answer; at the default, one has come by then. */
export async function* latency({ own }: Trees): AsyncGenerator<Row> {
  await using lab = disposable(await startSlurmLab({ nodes: ['n01'] }));
  for (const minAge of [30, 0]) {
    await using engine = startProbe<EngineProbe>(own.probes, 'engine');
    const policyFile = lab.write('policy.yaml', `minAge: ${minAge}s`);
    await engine.remote.open({
      targets: { kind: 'inventory', file: lab.inventory },
      sshConfig: lab.sshConfig,
      policyFile,
    });
    const delays = await Promise.all(
      Array.from({ length: ROGUES }, async (_, index) => {
        await sleep(index * 1300);
        const pid = await lab.node('n01').daemon('exec sleep 600', { user: 'u2001' });
        return (await waitFor('the verdict', () => engine.remote.rogueAge('n01', pid))) - minAge;
      }),
    );
    const worst = Math.max(...delays);
    yield {
      work: `From old enough to flagged, on Slurm, with minAge ${minAge} s`,
      figure: `median ${median(delays).toFixed(1)} s, worst ${worst.toFixed(1)} s`,
      reach: atMost(worst, 2 * INTERVAL_SECONDS + SLURM_INTERVAL_SECONDS, ' s'),
    };
  }
}
