import { expect, it } from 'vitest';
import { connectLocally } from '../testing/fixtures';
import { prints, standIns } from '../testing/stand-ins';
import { htcondorAdapter } from './htcondor';

/** As the tools lay out their JSON. */
const list = (...ads: object[]) => `[\n${ads.map((ad) => JSON.stringify(ad, null, 2)).join('\n,\n')}\n]`;

const IDLE = { Name: 'slot1@n01.site', Machine: 'n01.site', State: 'Unclaimed', TotalCpus: 8 };
const CLAIMED = { ...IDLE, Name: 'slot1_2@n01.site', State: 'Claimed', Cpus: 2, RemoteUser: 'u2001@site' };
const QUEUED = { GlobalJobId: 'submit#12.0#99', Owner: 'u2001', JobStatus: 2, RemoteHost: CLAIMED.Name };

async function ask(slots: object[], queue: string) {
  const path = standIns({ condor_status: prints(list(...slots)), condor_q: queue });
  return htcondorAdapter({ kind: 'htcondor', path }).ask(await connectLocally());
}

it('joins a job with its slot', async () => {
  const { jobs, nodes } = await ask(
    [IDLE, { ...CLAIMED, GlobalJobId: QUEUED.GlobalJobId }],
    prints(list(QUEUED)),
  );
  expect(jobs).toMatchObject([{ id: 'submit#12.0', user: 'u2001', phase: 'live', nodes: ['n01.site'] }]);
  expect(jobs[0]?.shares?.get('n01.site')).toEqual({ aliases: ['slot1_2'] });
  expect(nodes).toMatchObject([
    { state: 'Claimed', total: { cores: 8 }, allocated: { cores: 2 }, containers: 1 },
  ]);
});

it('knows a job that the collector has not heard of, from any schedd', async () => {
  const idle = { ...QUEUED, GlobalJobId: 'other#1.0#5', JobStatus: 1 };
  const { jobs } = await ask([IDLE], prints(`${list(QUEUED)}\n${list(idle)}`));
  expect(jobs).toMatchObject([
    { phase: 'live', nodes: ['n01.site'] },
    { phase: 'pending', nodes: [] },
  ]);
});

it.each([':', 'echo All queues are empty'])('knows a job that flocked in: %s', async (queue) => {
  const { jobs } = await ask([{ ...CLAIMED, GlobalJobId: 'far#3.1#7' }], queue);
  expect(jobs).toMatchObject([{ id: 'far#3.1', user: 'u2001', phase: 'live', nodes: ['n01.site'] }]);
});

it("is not upset by a user's expressions or text", async () => {
  const odd = { ...QUEUED, RequestMemory: '/Expr(a + 1)/', JobBatchName: '\n]\n[\nError', AcctGroup: 5 };
  const { jobs } = await ask([IDLE], prints(list(odd)));
  expect(jobs).toMatchObject([{ name: odd.JobBatchName, allocated: { memoryBytes: null } }]);
});

it('fails when a schedd cannot be asked, whatever the exit code', async () => {
  await expect(ask([IDLE], 'echo "-- Failed to fetch ads from: submit" >&2')).rejects.toThrow(
    'Failed to fetch',
  );
  await expect(ask([IDLE], 'exit 1')).rejects.toThrow('exited with 1');
});
