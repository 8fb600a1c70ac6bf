import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { looseEndsIn } from '../../../main/act/reap/recovery';
import { groupBy } from '../../../shared/group-by';
import { waitFor } from '../../lab';
import { describeLab } from '../../lab/vitest';
import { faultsOf, isAboutDisk } from './chaos/faults';
import { JOB_USERS, ROGUE_KINDS, startSite } from './chaos/site';
import { startWatchHost } from './chaos/watch-host';

/** Each round has every fault once. Odd seeds run Slurm without job cgroups. */
const ROUNDS = Number(process.env.CHAOS_ROUNDS ?? 1);
const SEED = Number(process.env.CHAOS_SEED ?? 1);

const POLICY = `
minAge: 1s
jobEndGrace: 2s
scheduler: [{ kind: slurm, interval: 1s }]
exempt: { users: [viewer] }
enforcement:
  mode: enforce
  grace: 1s
  respawn: { limit: 100000 }
  rules: [{ action: reap }]
`;

function pickerFor(seed: number) {
  const draws = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 10_000 });
  let next = 0;
  return <Item>(items: readonly Item[]) => items[draws[next++ % draws.length]! % items.length]!;
}

function tally(names: string[]) {
  return Object.fromEntries([...groupBy(names, (name) => name)].map(([name, all]) => [name, all.length]));
}

describeLab('an unattended watch', () => {
  test(
    'reaps every planted rogue and nothing else, through every fault',
    { timeout: 300_000 * ROUNDS },
    async () => {
      const site = await startSite(SEED % 2 === 0);
      const { lab } = site;
      onTestFinished(() => lab.close());
      const targets = ['-i', lab.inventory, '-F', lab.sshConfig];
      const host = await startWatchHost(lab, [
        ...targets,
        '--policy',
        lab.write('policy.yaml', POLICY),
        '--interval',
        '0.3',
      ]);
      onTestFinished(() => host.close());
      onTestFailed(() =>
        console.log(
          host.events
            .slice(-60)
            .map(({ time, message }) => `${time} ${message}`)
            .join('\n'),
        ),
      );
      await host.start();

      let submitting = true;
      const workload = (async () => {
        for (const pick = pickerFor(-SEED); submitting; await sleep(700)) {
          const user = pick(JOB_USERS);
          // sbatch fails while the controller is away.
          await site.submit(user, pick([2, 3, 5]), pick([true, false, false, false])).catch(() => {});
        }
      })();
      try {
        const pick = pickerFor(SEED);
        const faults = Object.values(faultsOf(site, host, pick));
        const shuffled = fc.shuffledSubarray(faults, { minLength: faults.length });
        for (const fault of fc.sample(shuffled, { seed: SEED, numRuns: ROUNDS }).flat()) {
          for (const node of site.nodes) await site.plant(node, pick(ROGUE_KINDS), pick(['u2004', 'u2005']));
          await fault();
        }
      } finally {
        submitting = false;
        await workload;
      }
      await site.awaitJobs();
      await waitFor('every planted rogue to go', () => site.livingRogues().length === 0, 150_000);
      const looseEnds = () =>
        [...groupBy(host.audit(), ({ requestId }) => requestId).values()].flatMap(looseEndsIn);
      await waitFor('every intent to have its outcome', () => looseEnds().length === 0);
      expect(await host.stop('SIGTERM')).toBe(0);

      const signals = site.signals();
      const audit = host.audit();
      // A dying process no longer shows its environment, so one sighting marks its identity.
      const planted = new Set(signals.filter((each) => each.planted).map(({ id }) => id));
      const intents = groupBy(
        audit.filter(({ event }) => event === 'intent'),
        ({ processId }) => processId,
      );
      const isRecorded = ({ id, signal }: (typeof signals)[number]) =>
        intents.get(id)?.some(({ action }) => action === signal || signal === 'STOP' || signal === 'CONT');
      const terms = signals.filter(({ signal }) => signal === 'TERM').map(({ id }) => id);
      console.log({
        finishedJobs: site.finishedJobs(),
        ...site.planted,
        signalledProcesses: planted.size,
        signals: tally(signals.map(({ signal }) => signal)),
        outcomes: tally(audit.flatMap(({ outcome }) => outcome ?? [])),
        problems: tally(host.events.flatMap(({ event, message }) => (event === 'problem' ? [message] : []))),
        recovered: audit.filter(({ detail }) => detail?.includes('cut short')).length,
      });

      expect(signals.filter(({ id }) => !planted.has(id))).toEqual([]);
      expect(signals.filter((signal) => !isRecorded(signal))).toEqual([]);
      expect(terms.length).toBe(new Set(terms).size);
      expect(site.bystanders.map(({ pid, heard }) => [site.nodes[0]!.isAlive(pid), heard()])).toEqual([
        [true, []],
        [true, []],
      ]);
      expect(host.events.some(isAboutDisk)).toBe(true);
      expect(site.finishedJobs()).toBeGreaterThan(5 * ROUNDS);
      expect(audit.some(({ detail }) => detail?.includes('cut short'))).toBe(true);
    },
  );
});
