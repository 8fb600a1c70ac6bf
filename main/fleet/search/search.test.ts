import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../../shared/errors';
import { hostNamed } from '../../../shared/host';
import { job, nodeOf, slurm, slurmCgroup } from '../../rules/testing/scene';
import { compileQuery } from './query';
import { pageOf, searchNodes } from './search';

const GIB = 1024 ** 3;
const nodes = [
  nodeOf({
    host: 'n01',
    evidence: slurm(job('42', 'u2002')),
    processes: [
      { pid: 10, cpuPercent: 99, args: 'Python train.py --lr=0.1' },
      { pid: 11, cpuPercent: null, args: 'sleep 100', age: 200_000, state: 'D' },
      {
        pid: 12,
        uid: 2002,
        cpuPercent: 60,
        rssBytes: 3 * GIB,
        cgroup: slurmCgroup(42),
        args: 'java -Dx=1 Main',
      },
    ],
  }),
  nodeOf(
    {
      host: 'gpu1',
      processes: [
        { pid: 20, cpuPercent: 10, args: 'a.out (x)', gpus: [{ index: 0, uuid: 'GPU-0', memoryBytes: 1 }] },
      ],
    },
    { host: { ...hostNamed('gpu1'), groups: ['gpu'] } },
  ),
];
const found = (query: string) =>
  nodes
    .flatMap((node) => [...node.snapshot!.processes.values()].filter(compileQuery(query)(node)))
    .map(({ pid }) => pid)
    .filter((pid) => pid !== 1);

test.each([
  ['', [10, 11, 12, 20]],
  ['user:u2001 cpu>50 verdict:rogue python', [10]],
  ['USER: U2001  CPU > 50%', [10]],
  ['user:u2002,2001 AND cpu>=60', [10, 12]],
  ['user:u2* -user:u2001', [12]],
  ['user!=u2001', [12]],
  ['user:u200', []],
  ['u2002', [12]],
  ['cpu<50', [20]],
  ['!cpu>50', [20]],
  ['mem>2GiB', [12]],
  ['age>2d state:d', [11]],
  ['host:n[01-04] !python', [11, 12]],
  ['node:gpu*', [20]],
  ['group:gpu gpus>0', [20]],
  ['job:42 container:slurm reason:in-job name:java', [12]],
  ['pid:10,20', [10, 20]],
  ['--lr=0.1', [10]],
  ['-Dx=1', [12]],
  ['"lr=0.1" cmd:"train.py --lr"', [10]],
  ['(x)', [20]],
  ['t.ain', []],
])('%j finds %j', (query, pids) => {
  expect(found(query)).toEqual(pids);
});

test.each([
  ['usr:u2001', 'Did you mean "user"?'],
  ['epochs=3', 'put it in quotes'],
  ['verdict:rouge', 'did you mean "rogue"?'],
  ['cpu>', 'cpu needs a value, as in cpu>50'],
  ['cpu>lots', 'not a percentage'],
  ['mem>16', 'needs a unit'],
  ['user>5', 'not a number'],
  ['cmd:"train', 'A quote is not closed'],
  ['python OR java', 'Every term must match'],
  ['x'.repeat(1001), 'limit of 1000'],
])('a mistake is explained (%#)', (query, message) => {
  expect(() => found(query)).toThrow(message);
});

test('any query gives matches or an InputError', () => {
  const unit = fc.constantFrom(
    ...' :=<>!-,*"\'[]()\\1ax'.split(''),
    'user',
    'host',
    'cpu',
    'name',
    'verdict',
    'state',
  );
  fc.assert(
    fc.property(fc.string({ unit }), (query) => {
      try {
        return found(query).length <= 4;
      } catch (error) {
        return error instanceof InputError;
      }
    }),
    { seed: 2, numRuns: 2000 },
  );
});

test('any page is the same as that page of a full sort', () => {
  const fleet = fc.array(fc.array(fc.nat(3), { maxLength: 8 }), { maxLength: 6 });
  fc.assert(
    fc.property(fleet, fc.nat(6), fc.nat(4), fc.boolean(), (loads, offset, limit, descending) => {
      const busy = loads.map((percents, index) =>
        nodeOf({
          host: `n${index}`,
          processes: percents.map((cpuPercent, pid) => ({ pid: 100 - pid, cpuPercent })),
        }),
      );
      const all = busy
        .flatMap((node) => node.rogues.toSorted((a, b) => a.pid - b.pid).map((process) => node.view(process)))
        .sort((a, b) => (descending ? -1 : 1) * (a.cpuPercent! - b.cpuPercent!));
      const request = { query: 'user:u2001', sort: 'cpu', descending, offset, limit } as const;
      const ordered = busy.map((node, order) => ({ ...node, order }));
      const shards = [0, 1].map((shard) => ordered.filter(({ order }) => order % 2 === shard));
      const page = pageOf(
        shards.map((own) => searchNodes(own, request)),
        request,
      );
      expect(page.rows.map(({ id }) => id)).toEqual(all.slice(offset, offset + limit).map(({ id }) => id));
      expect(page).toMatchObject({ total: all.length, searched: all.length + busy.length });
    }),
    { seed: 4, numRuns: 150 },
  );
});
