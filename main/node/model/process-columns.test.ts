import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainProcess } from './plain-process';
import { ProcessColumns } from './process-columns';

const fields = fc.record({
  ppid: fc.nat(),
  uid: fc.option(fc.integer({ min: 0, max: 2 ** 32 - 2 })),
  nice: fc.integer({ min: -20, max: 19 }),
  state: fc.constantFrom('R', 'S', 'Z', 't'),
  kernelThread: fc.boolean(),
  name: fc.string(),
  rssBytes: fc.maxSafeNat(),
  cpuPercent: fc.option(fc.nat().map((tenths) => tenths / 10)),
  gpus: fc.constantFrom([], [{ index: 0, uuid: 'a', memoryBytes: null }]),
});

test('each process keeps its own values, whatever comes and goes around it, and after it has gone', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fields, fields, fc.nat()), { maxLength: 120, size: 'max' }), (steps) => {
      const columns = new ProcessColumns(100);
      const all = [];
      const living = [];
      for (const [pid, step] of steps.entries()) {
        if (typeof step === 'number') {
          for (const { process } of living.splice(step % (living.length + 1), 1)) columns.remove(process);
          columns.fit(living.length);
          continue;
        }
        all.push({ process: Object.assign(columns.add(pid, 2 ** 40 + pid, 5), step), pid, step });
        living.push(all.at(-1));
      }
      for (const { process, pid, step } of all)
        expect(plainProcess(process)).toMatchObject({
          ...step,
          pid,
          startTicks: 2 ** 40 + pid,
          swapBytes: null,
          args: null,
        });
      const scanned = new Map();
      columns.scan(({ pid }, keep) => scanned.set(pid, keep()));
      expect(scanned.size).toBe(living.length);
      for (const { process, pid } of living) expect(scanned.get(pid)).toBe(process);
    }),
    { seed: 7, numRuns: 60 },
  );
});
