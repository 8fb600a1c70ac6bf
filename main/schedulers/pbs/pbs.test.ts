import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { connectLocally } from '../testing/fixtures';
import { prints, standIns } from '../testing/stand-ins';
import { pbsAdapter } from './pbs';

const JOBS = String.raw`Job Id: 7.head.site
    Job_Name = model
    Job_Owner = u2001@login1
    job_state = R
    queue = workq
    exec_vnode = (n01[0]:ncpus=2+n01[1]:ncpus=2)+(n02:ncpus=1)
    Resource_List.mem = 2gb
    Resource_List.ncpus = 5
    Resource_List.walltime = 100:00:30
    stime = Fri Jan  1 10:00:00 2027
    Variable_List = A=\nJob Id: 9.head\n    job_state = R

Job Id: 8[].head.site
    Job_Owner = u2002@login1
    job_state = B

Job Id: 8[1].head.site
    Job_Owner = u2002@login1
    euser = research_alpha
    job_state = S
    exec_vnode = (n02:ncpus=1)

Job Id: 8[2].head.site
    Job_Owner = u2002@login1
    job_state = Q
`;

const vnode = (name: string, host: string, state: string) => `${name}
     Mom = ${host}.site
     state = ${state}
     jobs = 7.head.site/0, 7.head.site/1
     resources_available.host = ${host}
     resources_available.mem = 1024kb
     resources_available.ncpus = 4
     resources_assigned.ncpus = 2
`;
const VNODES = [
  vnode('n01[0]', 'n01', 'free'),
  vnode('n01[1]', 'n01', 'free'),
  vnode('n02', 'n02', 'offline'),
].join('\n');

const reservation = (id: string, access: string, end = 2100) => `Resv ID: ${id}.head.site
reserve_start = Thu Jan 01 00:00:01 2015
reserve_end = Fri Jan 01 00:00:00 ${end}
resv_nodes = (n02:ncpus=1)
${access}
`;

async function ask({ jobs = prints(JOBS), others = 'True', reservations = '', rstat = '' } = {}) {
  const path = standIns({
    id: 'echo 1500',
    qstat: `if [ "$1" = -B ]; then ${prints(`Server: head\n    query_other_jobs = ${others}`)}; else ${jobs}; fi`,
    pbsnodes: prints(VNODES),
    pbs_rstat: rstat || prints(reservations),
  });
  return pbsAdapter({ kind: 'pbs', path }).ask(await connectLocally());
}

it('reads jobs and subjobs, and joins the vnodes of a host', async () => {
  expect(await ask()).toMatchObject({
    partial: null,
    jobs: [
      {
        id: '7',
        user: 'u2001',
        phase: 'live',
        nodes: ['n01', 'n02'],
        startedAt: Date.UTC(2027, 0, 1, 10),
        timeLimitSeconds: 360_030,
        allocated: { cores: 5, memoryBytes: 2 ** 31, gpus: null },
      },
      { id: '8[1]', aliases: ['8.2'], user: 'research_alpha', phase: 'live', nodes: ['n02'] },
      { id: '8[2]', phase: 'pending' },
    ],
    nodes: [
      {
        name: 'n01',
        otherNames: ['n01.site'],
        drained: false,
        total: { cores: 8, memoryBytes: 2 ** 21 },
        allocated: { cores: 4 },
      },
      { name: 'n02', drained: true },
    ],
  });
});

it("is partial where others' jobs are hidden", async () => {
  expect((await ask({ others: 'False' })).partial).toMatch('query_other_jobs');
  expect((await ask({ jobs: ':' })).partial).toMatch('job 7 holds a node');
});

it('is partial when pbs_rstat fails, whatever its exit status', async () => {
  expect((await ask({ rstat: 'echo pbs_rstat: Unauthorized Request >&2' })).partial).toBe(
    'reservations could not be listed: pbs_rstat: Unauthorized Request',
  );
  expect((await ask({ rstat: 'exit 3' })).partial).toMatch('it exited with 3');
});

it('fails when qstat does, or prints something else', async () => {
  await expect(ask({ jobs: 'echo cannot connect >&2; exit 1' })).rejects.toThrow('cannot connect');
  await expect(ask({ jobs: 'echo job-ID prior name' })).rejects.toThrow('long form');
});

it('gives a current reservation to its users, and doubts one for a group', async () => {
  const listed = reservation('R1', 'Authorized_Users = u2003@login1,+u2004');
  const over = reservation('R2', 'Authorized_Users = u2005', 2016);
  const { reservations, nodes } = await ask({ reservations: `${listed}\n${over}` });
  expect(reservations.map(({ user }) => user)).toEqual(['u2003', 'u2004']);
  expect(nodes[1]?.doubt).toBeNull();
  const forGroup = await ask({ reservations: `${listed}Authorized_Groups = physics` });
  expect(forGroup.nodes[1]?.doubt).toMatch('R1');
});

it('hands a drain reason to pbsnodes as one argument', async () => {
  const path = standIns({ pbsnodes: 'printf "<%s>" "$@" >"$0.arguments"' });
  await pbsAdapter({ kind: 'pbs', path }).drain!(await connectLocally(), 'n01', `it's $(stuck); "*"`);
  expect(readFileSync(`${path}/pbsnodes.arguments`, 'utf8')).toBe(`<-o><-C><it's $(stuck); "*"><n01>`);
});
