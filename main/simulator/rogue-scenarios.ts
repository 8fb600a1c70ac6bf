import { USERS } from './accounts';
import type { BatchSystem, ScheduledNode, SimulatedJob } from './batch-system';
import { besideJob, HIDDEN_ROGUES } from './hidden-use';
import type { Random } from './random';
import { HABITS, leftoverWorkload, type Habit } from './rogue-workloads';
import { SLOWING_ROGUES } from './slow-nodes';
import type { Task, Workload } from './workload';

const MINUTE_MS = 60_000;
/** A passing rogue's mean life; with the rate of arrival it sets how many there are. */
const PASSING_LIFE_MS = 4 * MINUTE_MS;

/** Plants the work that the scheduler did not grant: some that lingers from the start, some that comes and goes. */
export class RogueScenarios {
  private readonly planted = new Map<ScheduledNode, { workload: Workload; endsAt: number }[]>();
  private readonly nodes: ScheduledNode[];
  private readonly arrivalGapMs: number;
  private nextArrivalAt: number;
  private turn = 0;

  constructor(
    private readonly batch: BatchSystem,
    private readonly random: Random,
    rogueShare: number,
    now: number,
  ) {
    this.nodes = batch.nodes.filter((node) => !node.offline);
    const count = rogueShare === 0 ? 0 : Math.max(3, Math.round(this.nodes.length * rogueShare));
    this.arrivalGapMs = (3 * PASSING_LIFE_MS) / count;
    this.nextArrivalAt = now + this.arrivalGapMs / 4;
    for (let index = 0; index < count; index++) this.plant(now, true);
    if (count > SLOWING_ROGUES.length) this.slowNodesDown(now);
    if (count > SLOWING_ROGUES.length) this.hideUse(now);
  }

  on(node: ScheduledNode, now: number): Workload[] {
    const remaining = this.planted.get(node)?.filter(({ endsAt }) => endsAt > now);
    if (remaining === undefined) return [];
    this.planted.set(node, remaining);
    return remaining.map(({ workload }) => workload);
  }

  advance(now: number): void {
    // After a sleep, what would have come and gone meanwhile is skipped.
    this.nextArrivalAt = Math.max(this.nextArrivalAt, now - PASSING_LIFE_MS);
    while (this.nextArrivalAt <= now) {
      this.plant(now, false);
      this.nextArrivalAt += this.arrivalGapMs * this.random.between(0.5, 1.5);
    }
  }

  /** On the first nodes whose jobs will go on for a while. */
  private slowNodesDown(now: number): void {
    const isBusy = ({ running, partition }: ScheduledNode): boolean =>
      [...running].reduce(
        (sum, job) =>
          sum +
          (job.runSeconds * 1000 > now - (job.startedAt ?? now) + 20 * MINUTE_MS
            ? job.cores * job.cpuShare
            : 0),
        0,
      ) >=
      0.4 * partition.cores;
    const nodes = this.nodes.filter((node) => !this.planted.has(node) && isBusy(node));
    for (const [index, rogue] of SLOWING_ROGUES.entries()) {
      const node = nodes[index];
      const user = USERS.slice(index).find(
        (each) => ![...(node?.running ?? [])].some((job) => job.user === each),
      );
      if (!node || !user) return;
      const workload = { startedAt: now - 40 * MINUTE_MS, tasks: [rogue(node.partition, user)] };
      this.planted.set(node, [{ workload, endsAt: Infinity }]);
    }
  }

  /** On the last nodes that have nothing planted, so that the others stay as they are. */
  private hideUse(now: number): void {
    const free = this.nodes.filter((node) => !this.planted.has(node));
    const plant = (node: ScheduledNode, task: Task, startedAt: number, endsAt = Infinity): void =>
      void this.planted.set(node, [{ workload: { startedAt, tasks: [task] }, endsAt }]);
    for (const rogue of HIDDEN_ROGUES) {
      const node = free.pop();
      const user = USERS.find((each) => ![...(node?.running ?? [])].some((job) => job.user === each));
      if (node && user) plant(node, rogue(user), now - 90 * MINUTE_MS);
    }
    const endOf = ({ startedAt, runSeconds }: SimulatedJob): number => (startedAt ?? now) + 1000 * runSeconds;
    const [longest] = free
      .flatMap((node) => [...node.running].map((job) => ({ node, job })))
      .sort((a, b) => endOf(b.job) - endOf(a.job));
    if (longest) plant(longest.node, besideJob(longest.job.user), now, endOf(longest.job));
  }

  private plant(now: number, lingering: boolean): void {
    const { random } = this;
    const habit = HABITS[this.turn++ % (HABITS.length + 1)];
    const wantsGpu = habit === HABITS[0] ? this.nodes.filter((node) => node.partition.gpus > 0) : [];
    const node = random.pick(wantsGpu.length > 0 ? wantsGpu : this.nodes);
    const startedAt = lingering ? now - random.between(20, 2000) * MINUTE_MS : now;
    const workload = habit ? this.outsideJobs(habit, node, startedAt) : this.fromJob(node, now, lingering);
    if (workload === null) return;
    const endsAt = lingering ? Infinity : now + PASSING_LIFE_MS * random.between(0.5, 1.5);
    this.planted.set(node, [...(this.planted.get(node) ?? []), { workload, endsAt }]);
  }

  /** Each habit belongs to the same one or two users, so that the inbox has something to fold. */
  private outsideJobs(habit: Habit, node: ScheduledNode, startedAt: number): Workload {
    const allocated = new Set([...node.running].map((job) => job.user));
    const candidates = USERS.toReversed()
      .slice(HABITS.indexOf(habit) * 2)
      .filter((user) => !allocated.has(user));
    const user = this.random.pick(candidates.slice(0, 2));
    const gpuIndex = node.partition.gpus > 0 ? (node.freeGpus[0] ?? 0) : undefined;
    return { startedAt, ...habit({ user, gpuIndex, size: this.random.between(0.5, 1.5) }) };
  }

  private fromJob(node: ScheduledNode, now: number, lingering: boolean): Workload | null {
    const job = lingering
      ? this.batch.recordPastJob(node, now - 2 * MINUTE_MS)
      : [...node.running].find(({ runSeconds }) => runSeconds * 1000 < PASSING_LIFE_MS);
    return job ? leftoverWorkload(job, this.random.between(0.5, 1.5)) : null;
  }
}
