import { afterEach, describe, expect, it, vi } from 'vitest';
import type { Policy } from '../config/policy/policy';
import { schedulerSettingsSchema } from '../config/policy/scheduler-settings';
import { createSchedulers } from './create-schedulers';
import type { ReachableNode, Schedulers, SchedulersOptions } from './schedulers';
import { aLiveNode, optionsFor } from './testing/fixtures';
import { prints } from './testing/stand-ins';

const NODE_MANAGER = 'java -Xmx1g org.apache.hadoop.yarn.server.nodemanager.NodeManager';
let schedulers: Schedulers;

function start(nodes: ReachableNode[], changes: Partial<SchedulersOptions> = {}) {
  schedulers = createSchedulers(optionsFor(nodes, changes));
  for (const node of nodes) schedulers.noticeNode(node);
}
const kinds = () => schedulers.views().map(({ status }) => status.kind);
const policyOf = (scheduler: unknown) => ({ scheduler: schedulerSettingsSchema.parse(scheduler) }) as Policy;
const script = (name: string, nodes: string) => ({
  kind: 'command',
  name,
  command: prints(JSON.stringify({ nodes, jobs: [] })),
});

afterEach(() => schedulers.close());

describe('auto', () => {
  it('searches until it has seen a node, then does not guess', () => {
    start([]);
    expect(schedulers.mode()).toBe('searching');
    schedulers.noticeNode(aLiveNode('n01'));
    expect(schedulers.evidenceFor('n01')).toEqual({ mode: 'undecided', answers: [] });
  });

  it("finds and remembers root's daemons", () => {
    const remember = vi.fn();
    start(
      [
        aLiveNode('n01', {
          processes: [
            { name: 'slurmd', uid: 0 },
            { name: 'pbs_mom', uid: 0 },
          ],
        }),
      ],
      { remember },
    );
    expect(kinds()).toEqual(['slurm', 'pbs']);
    expect(remember).toHaveBeenLastCalledWith(['slurm', 'pbs']);
  });

  it("is not led by a user's process with a daemon's name", () => {
    const processes = [
      { name: 'slurmd', uid: 2001 },
      { name: 'java', uid: 2001, args: NODE_MANAGER },
    ];
    start([aLiveNode('n01', { processes, userNames: new Map([[2001, 'u2001']]) })]);
    expect(schedulers.mode()).toBe('undecided');
  });

  it("waits for a Java daemon's arguments and owner", async () => {
    const java = { name: 'java', uid: 1005, args: null as string | null };
    const userNames = new Map<number, string>();
    start([aLiveNode('n01', { processes: [java], userNames })]);
    expect(schedulers.mode()).toBe('searching');
    java.args = NODE_MANAGER;
    userNames.set(1005, 'yarn');
    await expect.poll(kinds, { timeout: 10_000 }).toEqual(['yarn']);
  });

  it('does not take a client that reaches no scheduler for one', async () => {
    const remember = vi.fn();
    start([aLiveNode('n01', { tools: ['squeue', 'yarn'] })], { remember });
    expect(schedulers.mode()).toBe('searching');
    await expect.poll(() => schedulers.mode()).toBe('undecided');
    expect(remember).not.toHaveBeenCalled();
  });

  it('reads the loss of a remembered scheduler as a failure', async () => {
    start([aLiveNode('n01')], { remembered: ['slurm'] });
    await schedulers.askNow();
    expect(schedulers.evidenceFor('n01')).toMatchObject({
      mode: 'asking',
      answers: [{ doubt: 'Slurm could not be asked: no shell on n01' }],
    });
  });
});

describe('schedulers that the policy names', () => {
  const labels = (host: string) => schedulers.evidenceFor(host).answers.map(({ label }) => label);

  it('each speak only of their own nodes, unless one has failed', async () => {
    let policy = policyOf([script('A', 'n01'), script('B', 'n02')]);
    start(
      ['n01', 'n02', 'n03'].map((name) => aLiveNode(name)),
      { policy: () => policy },
    );
    await schedulers.askNow();
    expect(['n01', 'n02', 'n03'].map(labels)).toEqual([['A'], ['B'], ['A', 'B']]);
    expect(schedulers.evidenceFor('n01')).toBe(schedulers.evidenceFor('n01'));

    policy = policyOf([script('A', 'n01'), { ...script('B', 'n02'), command: 'false' }]);
    schedulers.reconfigure();
    expect(schedulers.evidenceFor('n01').answers[0]?.doubt).toBeNull();
    await schedulers.askNow();
    expect(labels('n01')).toEqual(['A', 'B']);
  });

  it('give way to `none`', async () => {
    let policy = policyOf([script('A', 'n01')]);
    start([aLiveNode('n01', { processes: [{ name: 'slurmd', uid: 0 }] })], { policy: () => policy });
    await schedulers.askNow();
    await expect(schedulers.drain('n01', 'stuck')).rejects.toThrow('A cannot drain');
    policy = policyOf('none');
    schedulers.reconfigure();
    expect(schedulers.evidenceFor('n01')).toEqual({ mode: 'none', answers: [] });
  });
});
