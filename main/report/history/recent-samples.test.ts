import { expect, test } from 'vitest';
import { toSeriesSet } from './read-series';
import { RecentSamples } from './recent-samples';
import { on, START } from './testing/recorded';

function after(seconds: number, each: (recent: RecentSamples, now: number) => void = () => {}) {
  const recent = new RecentSamples();
  for (let second = 0; second < seconds; second++) {
    const from = START + second * 1000;
    each(recent, from);
    recent.add(from, from + 1000, [
      on('cluster', '', { usedCores: second }),
      on('job', '42', { usedCores: 1 }),
    ]);
  }
  return recent;
}

test('a short range has a point a second, and the stored record fills in before it', () => {
  const query = { kind: 'cluster', from: START - 3000, to: START + 3000 } as const;
  const stored = [
    { subject: '', part: '', figures: { usedCores: 9 }, from: START - 5000, to: START + 5000, weight: 1 },
  ];
  const set = toSeriesSet(query, stored, after(3).spans(query, query.to));
  expect([set.stepMs, set.series[0]!.values.usedCores]).toEqual([1000, [9, 9, 0, 1, 2]]);
});

test('memory is bounded: five minutes of the cluster, and of a job only while it is looked at', () => {
  const [cluster, job] = [
    { kind: 'cluster', from: 0, to: 0 },
    { kind: 'job', subject: '42', from: 0, to: 0 },
  ] as const;
  expect(after(900).spans(cluster, 0)).toHaveLength(300);
  expect(after(900).spans(job, 0)).toHaveLength(16);
  expect(
    after(900, (recent, now) => now % 30_000 === 0 && recent.spans(job, now)).spans(job, 0),
  ).toHaveLength(300);
});

test('each second is wanted only while a short range is on show', () => {
  const recent = new RecentSamples();
  recent.spans({ kind: 'cluster', from: START - 900_000, to: START }, START);
  expect(recent.wantsEverySecond(START)).toBe(false);
  recent.spans({ kind: 'cluster', from: START - 300_000, to: START }, START);
  expect([1000, 11_000].map((later) => recent.wantsEverySecond(START + later))).toEqual([true, false]);
});
