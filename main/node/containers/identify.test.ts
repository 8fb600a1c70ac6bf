import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { containerOfCgroup, containerOfCommand, isClaimedByCommand } from './identify';

const ID = '9f3c1a2b4d5e'.padEnd(64, '0');
const YARN = 'container_e17_1410901177871_0001_01_000005';
const APP = 'application_1410901177871_0001';
const POD = '1a2b3c4d-0000-4000-8000-000000000001';
const OWN = '/user.slice/user-2001.slice/user@2001.service';

describe('containerOfCgroup', () => {
  // A `|` marks where the container's own folder ends.
  it.each([
    ['/system.slice/n07_slurmstepd.scope/job_42|/step_batch/user/task_0', 'slurm', '42'],
    ['/system.slice/slurmstepd.scope/job_42|', 'slurm', '42'],
    ['/slurm_n07/uid_2001/job_42|/step_0', 'slurm', '42'],
    ['/slurm/uid_2001/job_42|/step_extern', 'slurm', '42'],
    ['/system.slice/slurmstepd.scope/s7Q2M4X9ZK1B00|/step_0/user/task_0', 'slurm', 's7Q2M4X9ZK1B00'],
    [`/slurm/uid_2001/job_42|/step_0/docker/${ID}`, 'slurm', '42'],
    [`/hadoop-yarn/${YARN}|`, 'yarn', APP],
    [`/hadoop-yarn/container_1410901177871_0001_01_000005|/${ID}`, 'yarn', APP],
    ['/ducc/512.7.0|', 'ducc', '512'],
    ['/pbs_jobs.service/jobid/77.head.site|', 'pbs', '77'],
    ['/pbs_jobs.service/jobid/77[3].head|', 'pbs', '77[3]'],
    [String.raw`/pbspro.slice/pbspro-77\x5b3\x5d.head.slice|`, 'pbs', '77[3]'],
    ['/htcondor/condor_var_lib_condor_execute_slot1_12@n07.site|', 'htcondor', 'slot1_12'],
    [
      '/system.slice/condor.service/htcondor/_var_lib_condor_execute_slot2@n07.slice|/a.scope',
      'htcondor',
      'slot2',
    ],
    ['/lsf/cluster1/job.901.12345.1700000000|', 'lsf', '901'],
    [`/kubepods/burstable/pod${POD}/${ID}|`, 'kubernetes', null],
    [
      `/kubepods.slice/kubepods-pod${POD.replaceAll('-', '_')}.slice/cri-containerd-${ID}.scope|`,
      'kubernetes',
      null,
    ],
    [`/kubepods/pod${POD}|/runtime`, 'kubernetes', null],
    ['/system.slice/pod-a.slice:cri-containerd:9f3c|', 'kubernetes', null],
    [`/docker/${ID}|`, 'docker', null],
    [`/system.slice/docker-${ID}.scope|/slurm/uid_0/job_42`, 'docker', null],
    [`/system.slice/docker-${ID}.scope|/user.slice/user-1000.slice`, 'docker', null],
    [`/machine.slice/libpod-${ID}.scope|/container`, 'podman', null],
    [`/default/${ID}|`, 'containerd', null],
    ['/lxc.payload.web|/system.slice/cron.service', 'lxc', null],
    ['/system.slice/ssh.service|', 'service', null],
    ['/system.slice/system-getty.slice/getty@tty1.service|', 'service', null],
  ])('reads %s', (marked, kind, job) => {
    const container = containerOfCgroup(marked.replace('|', ''));
    expect(container).toMatchObject({ kind, job, ownerUid: null, path: marked.split('|')[0] });
  });

  it.each(['/', '/init.scope', '/system.slice/slurmstepd.scope/system', '/slurm/system', '/slurm/uid_2001'])(
    'finds none in %s',
    (path) => expect(containerOfCgroup(path)).toBeNull(),
  );

  it('gives one job the same id under v1 and v2', () => {
    expect(containerOfCgroup('/slurm/uid_1/job_4')?.id).toBe(
      containerOfCgroup('/slurmstepd.scope/job_4')?.id,
    );
  });

  it('gives a rootless container to the owner of the slice', () => {
    const path = `${OWN}/user.slice/libpod-${ID}.scope`;
    expect(containerOfCgroup(path)).toMatchObject({ kind: 'podman', ownerUid: 2001, path });
  });

  it('takes nothing that a user names for a job, a pod, a service or another user', () => {
    const folder = fc.oneof(
      fc.string(),
      fc.constantFrom(
        'slurm/uid_0/job_1',
        'slurmstepd.scope/job_1',
        YARN,
        `kubepods/pod${POD}`,
        'a:cri-containerd:9f3c',
        'system.slice/a.service',
        'user-0.slice',
        `docker-${ID}.scope`,
      ),
    );
    fc.assert(
      fc.property(fc.array(folder), (folders) => {
        const container = containerOfCgroup([OWN, ...folders].join('/'));
        expect(container).toMatchObject({ ownerUid: 2001, job: null });
        expect(['user', 'docker']).toContain(container?.kind);
      }),
      { seed: 1 },
    );
  });
});

describe('containerOfCommand', () => {
  const folder = `/data/usercache/u2001/appcache/${APP}/${YARN}`;

  it.each([
    `bash ${folder}/default_container_executor.sh`,
    `/bin/bash ${folder}/launch_container.sh`,
    `/bin/bash -c python job.py 1>/logs/${APP}/${YARN}/stdout 2>/dev/null`,
    `/usr/bin/java -Xmx1g -Dspark.yarn.app.container.log.dir=/logs/${APP}/${YARN} org.example.Executor`,
  ])('ties %s to its application, as a claim', (args) => {
    const container = containerOfCommand(args)!;
    expect(container.job).toBe(APP);
    expect(isClaimedByCommand(container)).toBe(true);
  });

  it.each([`tail -f /logs/${APP}/${YARN}/stderr`, `less ${folder}/launch_container.sh`])(
    'leaves %s alone',
    (args) => expect(containerOfCommand(args)).toBeNull(),
  );

  it('does not take a cgroup for a claim', () => {
    expect(isClaimedByCommand(containerOfCgroup(`/hadoop-yarn/${YARN}`)!)).toBe(false);
  });
});
