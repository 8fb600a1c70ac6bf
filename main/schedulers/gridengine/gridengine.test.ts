import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { connectLocally } from '../testing/fixtures';
import { standIns } from '../testing/stand-ins';
import { gridEngineAdapter } from './gridengine';
import { readQstat } from './xml';

/** Recorded from Debian's Grid Engine 8.1.9. */
const fixture = (name: string) => `${import.meta.dirname}/fixtures/${name}`;
const replay = (name: string) => `cat '${fixture(name)}'`;
const CELL = {
  date: replay('date.txt'),
  qstat: replay('qstat.xml'),
  qhost: replay('qhost.xml'),
  qconf: replay('qconf.txt'),
  qrstat: `if [ "$*" = '-ar 1,2,3' ]; then ${replay('qrstat-ar.txt')}; else ${replay('qrstat.txt')}; fi`,
};
const at = (time: string) => Date.parse(`2026-12-26T${time}Z`);

async function ask(changes: Partial<typeof CELL> = {}) {
  const path = standIns({ ...CELL, ...changes });
  return gridEngineAdapter({ kind: 'gridengine', path }).ask(await connectLocally());
}

it('reads jobs, tasks and parallel jobs', async () => {
  const { jobs, jobGids } = await ask();
  expect(
    jobs.map(({ id, state, phase, nodes, allocated }) => [id, state, phase, nodes.join(), allocated.cores]),
  ).toEqual([
    ['2.1', 's', 'live', 'n01', 1],
    ['2.3', 'r', 'live', 'n01', 1],
    ['7', 'r', 'live', 'n01', 1],
    ['6', 'r', 'live', 'n02', 1],
    ['3', 'r', 'live', 'n01,n02', 4],
    ['8', 'r', 'live', 'n01,n02', 3],
    ['11.3-5:1', 'qw', 'pending', '', 3],
    ['11.1,2,6-20:1', 'hqw', 'pending', '', 17],
    ['2.5-9:2', 'qw', 'pending', '', 3],
    ['4', 'hqw', 'pending', '', 2],
  ]);
  expect(jobs[0]).toMatchObject({
    aliases: ['2'],
    user: 'u2001',
    startedAt: at('20:40:03'),
    oneLauncher: true,
  });
  expect(jobs[2]).toMatchObject({
    name: 'a<b>&"<!--',
    timeLimitSeconds: 3600,
    allocated: { memoryBytes: 2 ** 30 },
  });
  expect(jobs[4]).toMatchObject({ oneLauncher: false, details: { 'Parallel environment': 'mpi' } });
  expect(jobGids).toEqual([{ first: 65_400, last: 65_500 }]);
});

it('reads hosts and queues', async () => {
  const { nodes, queues } = await ask();
  expect(nodes).toMatchObject([
    { name: 'n01', state: 'in use', drained: false, health: 'long.q is disabled', allocated: { cores: 6 } },
    { name: 'n02', partitions: ['batch.q', 'long.q'], health: null, total: { cores: 2 } },
  ]);
  expect(nodes.map(({ unlistedWork }) => unlistedWork)).toEqual([undefined, undefined]);
  expect(queues).toMatchObject([
    { name: 'batch.q', runningJobs: 3, pendingJobs: 3, allocated: { cores: 4 }, maxShare: { cores: 16 } },
    { name: 'long.q', runningJobs: 2, pendingJobs: 0, allocated: { cores: 7 }, demand: { cores: 7 } },
    { name: 'any queue', pendingJobs: 21, demand: { cores: 22 }, maxShare: null },
  ]);
});

it('reads the reservations that are in force, and doubts a node that one holds for an access list', async () => {
  const { reservations, nodes } = await ask();
  expect(reservations.map(({ name, user, nodes: hosts }) => `${name} ${user} ${hosts.join()}`)).toEqual([
    '1 u2001 n02',
    '1 u2002 n02',
    '1 u2003 n02',
    '3 u2001 n02',
    '3 u2002 n02',
  ]);
  expect(reservations[0]?.startedAt).toBe(at('20:40:04'));
  expect(nodes.map(({ doubt }) => doubt)).toEqual([null, expect.stringContaining('for @team')]);
});

it.each([
  ['qstat-filtered.xml', 'qstat lists 0 of the 3 slots that are in use in batch.q@n01'],
  ['qstat-one-user.xml', 'qstat lists 0 of the 3 slots that are in use in batch.q@n01'],
])('notices the jobs that %s hides', async (file, cause) => {
  const { nodes } = await ask({ qstat: replay(file) });
  expect(nodes[0]?.unlistedWork).toContain(cause);
});

it('answers with no reservations, and through a host that may not read the configuration', async () => {
  expect(await ask({ qrstat: ':', qconf: 'exit 1' })).toMatchObject({ reservations: [], jobGids: [] });
});

it.each([
  [{ qstat: ':' }, "qstat's output is not whole XML"],
  [{ qstat: `${CELL.qstat} | head -n -1` }, "qstat's output is not whole XML"],
  [{ qstat: `${CELL.qstat} | grep -v JB_owner` }, 'JB_owner'],
  [{ qhost: `${CELL.qhost} | head -n 30` }, "qhost's output is not whole XML"],
  [{ qstat: 'echo error: commlib error >&2; exit 1' }, 'commlib error'],
  [{ qrstat: 'exit 1' }, 'exited with 1'],
  [{ qrstat: `{ ${CELL.qrstat}; } | head -n 8` }, 'qrstat gives no granted_slots_list'],
])('fails on %j', async (changes, cause) => {
  await expect(ask(changes)).rejects.toThrow(cause);
});

it("reads any number of entities in users' text", () => {
  const name = '&amp;'.repeat(200);
  const row = `<job_list><JB_job_number>1</JB_job_number><JB_name>${name}</JB_name><JB_owner>007</JB_owner><state>qw</state><slots>1</slots></job_list>`;
  const { pending } = readQstat(`<job_info><queue_info/><job_info>${row.repeat(1000)}</job_info></job_info>`);
  expect(pending[999]).toMatchObject({ JB_name: '&'.repeat(200), JB_owner: '007' });
});

it('takes the cell from its settings file, and hands it through sudo to qmod', async () => {
  const path = standIns({ qmod: 'exit 1', sudo: 'printf "<%s>" "$@" >"$0.arguments"' });
  const settingsFile = `${path}/settings.sh`;
  const { drain } = gridEngineAdapter({ kind: 'gridengine', settingsFile });
  await expect(drain!(await connectLocally(), 'n01', 'stuck')).rejects.toThrow(`cannot read ${settingsFile}`);

  writeFileSync(settingsFile, `export SGE_ROOT='/opt/my sge' SGE_CELL=a PATH='${path}':$PATH`);
  await drain!(await connectLocally(), 'n01', 'stuck');
  expect(readFileSync(`${path}/sudo.arguments`, 'utf8')).toBe(
    `<-n><SGE_ROOT=/opt/my sge><SGE_CELL=a><${path}/qmod><-d><*@n01>`,
  );
});
