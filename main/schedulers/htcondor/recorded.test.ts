import { expect, it } from 'vitest';
import { judged, type Sketch } from '../../rules/testing/scene';
import { evidenceFrom } from '../testing/evidence-from';
import { connectLocally } from '../testing/fixtures';
import { standIns } from '../testing/stand-ins';
import { htcondorAdapter } from './htcondor';

/** The replies are those of the real clients; e2e/real/htcondor records them from the .ads files. */
function recordedPool() {
  const replay = (client: string) => `cat '${import.meta.dirname}/fixtures/${client}.json'`;
  const path = standIns({
    date: 'echo 1798228440',
    condor_status: replay('condor_status'),
    condor_q: replay('condor_q'),
  });
  return { kind: 'htcondor', path } as const;
}

async function judgedOn(host: string, processes: Sketch[]) {
  const settings = recordedPool();
  const evidence = await evidenceFrom(htcondorAdapter(settings), settings, host);
  return judged({ host, processes, evidence, lifetime: 'once' });
}

const SERVICE = '/system.slice/condor.service';
const daemon = (pid: number, args: string): Sketch => ({ pid, uid: 0, args, cgroup: SERVICE });
const inSlot = (slot: string) => `/htcondor/condor_var_lib_condor_execute_${slot}.site`;

it('reads jobs and machines', async () => {
  const { jobs, nodes } = await htcondorAdapter(recordedPool()).ask(await connectLocally());
  expect(jobs).toMatchObject([
    { id: 'N02.site#11.0', name: 'flow.dag+11', phase: 'live', nodes: ['n02.site'] },
    { id: 'N02.site#12.0', user: 'u2002', queue: 'physics', nodes: ['n01.site'], startedAt: 1798218450_000 },
    { id: 'N02.site#13.0', nodes: ['n03.site'], allocated: { cores: 2, memoryBytes: 4096 * 2 ** 20 } },
    { id: 'N02.site#14.0', state: 'Held', nodes: [] },
    { name: 'é\n]\n[\nError: "\\\u001B', queue: 'pool', allocated: { cores: null, memoryBytes: null } },
    { id: 'far.example#3.1', user: 'u2003', phase: 'live', nodes: ['n03.site'] },
  ]);
  expect(nodes[2]).toMatchObject({
    name: 'n03.site',
    drained: true,
    health: 'bad disk',
    total: { cores: 8 },
  });
});

it('calls nothing rogue on a machine that counts a dynamic slot which is not advertised', async () => {
  const { of } = await judgedOn('n01', [
    daemon(10, 'condor_starter -f -local-name slot_type_1 -a slot1_1 n02.site'),
    { pid: 11, ppid: 10, cgroup: inSlot('slot1_1@n01') },
    { pid: 12, cgroup: inSlot('slot1_1@n01') },
    { pid: 13 },
    { pid: 14, uid: 2002, cgroup: inSlot('slot1_2@n01') },
  ]);
  expect([11, 12, 13, 14].map((pid) => of(pid).verdict)).toEqual([
    'unknown',
    'unknown',
    'unknown',
    'managed',
  ]);
  expect(of(13).explanation).toContain('counts 2 dynamic slots in slot1@n01.site, but lists 1');
});

it('does likewise when a static slot is missing', async () => {
  const { of } = await judgedOn('n04', [{ pid: 11, cgroup: inSlot('slot2@n04') }]);
  expect(of(11)).toMatchObject({
    verdict: 'unknown',
    explanation: expect.stringContaining('counts 2 slots'),
  });
});

it("judges a machine whose unadvertised slot a schedd knows, though one ad's total is old", async () => {
  const { verdicts } = await judgedOn('n03', [
    { pid: 11, uid: 2002, cgroup: inSlot('slot1_2@n03') },
    { pid: 12, cgroup: inSlot('slot1_3@n03') },
    { pid: 13 },
  ]);
  expect(verdicts).toEqual(['managed in-job', 'rogue job-ended', 'rogue no-allocation']);
});

it('takes DAGMan and its scripts for managed on a host that submits and executes', async () => {
  const { of } = await judgedOn('n02', [
    daemon(10, 'condor_schedd'),
    { pid: 11, ppid: 10, args: 'condor_scheduniv_exec.11.0 -f -Dag flow.dag', cgroup: SERVICE },
    { pid: 12, ppid: 11, args: 'sh post.sh', cgroup: SERVICE },
    { pid: 13, uid: 2003 },
  ]);
  expect([11, 12, 13].map((pid) => of(pid).verdict)).toEqual(['managed', 'managed', 'rogue']);
  expect(of(11).job).toBe('N02.site#11.0');
});
