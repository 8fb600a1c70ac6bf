import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePolicy } from '../config/policy/load-policy';
import type { Allocation, NodeAllocations } from '../schedulers/evidence';
import { judge } from './judge';
import { asking, inputOf, job, NOW, slurmCgroup, answer, type Sketch } from './testing/scene';

const user = fc.constantFrom('u2001' as const, 'u2002' as const);
const pick = fc.nat(5);

/** Every step of asking and of sampling is its own event, so that anything can happen in between. */
const event = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      kind: fc.constant('start'),
      user,
      tie: fc.constantFrom('cgroup', 'launcher', 'ssh'),
      reuseId: fc.boolean(),
    }),
  },
  { weight: 2, arbitrary: fc.record({ kind: fc.constantFrom('end', 'fork'), pick }) },
  {
    weight: 8,
    arbitrary: fc.record({
      kind: fc.constant('ask'),
      outcome: fc.constantFrom('complete', 'complete', 'complete', 'partial', 'failed'),
      listsEnded: fc.boolean(),
    }),
  },
  { weight: 12, arbitrary: fc.record({ kind: fc.constant('sample') }) },
);
const steps = fc.array(fc.tuple(fc.constantFrom(1, 50, 2000, 40_000), event), {
  minLength: 20,
  maxLength: 120,
  size: 'max',
});

interface Run extends Allocation {
  tie: string;
  launcher: number;
}
type Task = Sketch & { bornAt: number; run?: Run };

function play(
  history: typeof steps extends fc.Arbitrary<infer Steps> ? Steps : never,
  policyText: string,
  lifetime: 'once' | 'standing',
) {
  const policy = parsePolicy(policyText, 'policy.yaml');
  let now = NOW;
  let nextPid = 100;
  const runs: Run[] = [];
  let tasks: Task[] = [{ pid: 50, uid: 2003, bornAt: NOW - 3_600_000 }];
  const firstSeen = new Map<number, number>();
  let jobEnds = new Map<string, number>();
  let said = answer([], {
    doubt: 'not asked yet',
    requestedAt: null,
    receivedAt: null,
    watchedSince: null,
  });
  let question: { at: number; listed?: Allocation[] } | null = null;
  let frame: { said: NodeAllocations; tasks?: Task[]; readAt?: number } | null = null;
  const seen = { jobProcesses: 0, rogues: 0 };

  const spawn = (run: Run) =>
    tasks.push({
      pid: nextPid++,
      uid: run.uid,
      bornAt: now,
      run,
      ppid: run.tie === 'launcher' ? run.launcher : 1,
      cgroup: run.tie === 'cgroup' ? slurmCgroup(run.id) : '/',
    });

  for (const [pause, step] of history) {
    now += pause;
    const live = runs.filter(({ endedAt }) => endedAt === null);
    if (step.kind === 'start') {
      const requeued = runs.find(({ id }) => step.reuseId && !live.some((run) => run.id === id));
      const id = requeued?.id ?? String(runs.length + 1);
      const run = { ...job(id, step.user, { startedAt: now }), tie: step.tie, launcher: nextPid++ };
      runs.push(run);
      tasks.push({
        pid: run.launcher,
        uid: 0,
        name: 'slurmstepd',
        args: `slurmstepd: [${id}.0]`,
        bornAt: now,
        run,
      });
      spawn(run);
    } else if (step.kind === 'end' || step.kind === 'fork') {
      const run = live[step.pick % live.length];
      if (run && step.kind === 'fork') spawn(run);
      else if (run) {
        run.endedAt = now;
        tasks = tasks.filter((task) => task.run !== run);
      }
    } else if (step.kind === 'ask') {
      if (!question) question = { at: now };
      else if (!question.listed) question.listed = (step.listsEnded ? runs : live).map((run) => ({ ...run }));
      else {
        const times = { requestedAt: question.at, receivedAt: now, watchedSince: question.at };
        if (step.outcome === 'failed') said = { ...said, doubt: 'no answer' };
        else
          said =
            step.outcome === 'partial'
              ? answer([], { ...times, doubt: 'hides jobs' })
              : answer(question.listed, times);
        question = null;
      }
    } else if (!frame) frame = { said };
    else if (!frame.tasks) Object.assign(frame, { tasks: [...tasks], readAt: now });
    else {
      const readAt = frame.readAt!;
      const processes = frame.tasks.map(({ bornAt, ...task }) => {
        if (!firstSeen.has(task.pid)) firstSeen.set(task.pid, now);
        return { ...task, age: (readAt - bornAt) / 1000, firstSeenAt: firstSeen.get(task.pid) };
      });
      const result = judge(
        inputOf({
          processes,
          policy,
          lifetime,
          jobEnds,
          evidence: asking(frame.said),
          snapshot: { receivedAt: now },
        }),
      );
      jobEnds = result.jobEnds;
      for (const [{ pid }, judgement] of result.judgements) {
        if (pid === 50 && judgement.verdict === 'rogue') seen.rogues++;
        if (pid < 100) continue;
        seen.jobProcesses++;
        if (judgement.verdict === 'rogue')
          throw new Error(`${pid} was called rogue: ${judgement.explanation}`);
      }
      frame = null;
    }
  }
  return seen;
}

test('no job process is ever rogue, however frames and answers interleave', () => {
  const policies = fc.constantFrom('', 'minAge: 0\njobEndGrace: 0', 'minAge: 1s\njobEndGrace: 5s');
  const total = { jobProcesses: 0, rogues: 0 };
  fc.assert(
    fc.property(
      steps,
      policies,
      fc.constantFrom('once' as const, 'standing' as const),
      (history, policy, lifetime) => {
        const { jobProcesses, rogues } = play(history, policy, lifetime);
        total.jobProcesses += jobProcesses;
        total.rogues += rogues;
      },
    ),
    { seed: 3, numRuns: 400 },
  );
  // The rules did meet job processes, and did find the one true rogue.
  expect(total.jobProcesses).toBeGreaterThan(2000);
  expect(total.rogues).toBeGreaterThan(100);
});
