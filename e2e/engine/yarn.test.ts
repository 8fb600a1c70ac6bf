import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { TestResourceManager } from '../../main/schedulers/testing/resource-manager';
import { type Lab, reservePort, startLab } from '../lab';
import { pidOf, uniqueSleep } from '../lab/marked-work';
import { describeLab } from '../lab/vitest';
import { expectView, PATIENTLY, statusOf } from './testing/verdicts';
import { watchLab } from './testing/watch-lab';

const APP = 'application_1700000000000_0001';
const container = (number: number) => `container_e01_1700000000000_0001_01_00000${number}`;
const AT_ONCE = 'minAge: 0s\njobEndGrace: 0s\n';

describeLab("YARN, on a server that gives Hadoop's recorded replies", () => {
  let lab: Lab;
  let active: TestResourceManager;
  let standby: TestResourceManager;

  async function watch(policy: string) {
    const watched = await watchLab(lab, { policy });
    onTestFinished(watched.close);
    return watched;
  }

  beforeAll(async () => {
    [active, standby] = await Promise.all([TestResourceManager.start(), TestResourceManager.start()]);
    standby.standbyFor = active.url;
    lab = await startLab({
      users: [
        { name: 'yarn', uid: 1101 },
        { name: 'hdfs', uid: 1102 },
      ],
    });
    const address = `<name>yarn.resourcemanager.webapp.address</name><value>${new URL(standby.url).host}</value>`;
    const site = lab.write('yarn-site.xml', `<configuration><property>${address}</property></configuration>`);
    const node = lab.node('n01');
    await node.run(`install -D ${site} /etc/hadoop/conf/yarn-site.xml; cp /bin/dash /opt/java`);
    const daemon = (name: string) => `exec /opt/java -c 'sleep 600; :' org.apache.hadoop.${name}`;
    await node.daemon(daemon('yarn.server.nodemanager.NodeManager'), { user: 'yarn' });
    await node.daemon(daemon('hdfs.server.datanode.DataNode'), { user: 'hdfs' });
  });
  afterAll(async () => {
    active.close();
    standby.close();
    await lab.close();
  });

  it("is found unasked, through SSH and a standby, and a finished application's containers are rogue", async () => {
    const node = lab.node('n01');
    active.applications = [{ id: APP, user: 'u2001', state: 'RUNNING', containers: ['n01', 'n01'] }];
    const launch = async (user: string, number: number) => {
      const command = uniqueSleep();
      const folder = `/tmp/${user}/${APP}/${container(number)}`;
      const script = `${folder}/launch_container.sh`;
      await node.daemon(`mkdir -p ${folder}; echo '${command}; :' >${script}; exec bash ${script}`, { user });
      return pidOf(node, command);
    };
    const cgroup = node.createCgroup(`/hadoop-yarn/${container(1)}`);
    const containers = [
      await node.daemon(`exec ${uniqueSleep()}`, { user: 'yarn', cgroup }),
      await launch('yarn', 2),
    ];
    const forged = await launch('u2002', 3);

    const watched = await watch(AT_ONCE);
    for (const pid of containers) await expectView(watched, 'n01', pid, { verdict: 'managed', job: APP });
    await expectView(watched, 'n01', forged, { verdict: 'rogue', reason: 'rogue-parent' });

    active.applications = [
      { id: APP, user: 'u2001', state: 'FINISHED', containers: [], finishedTime: Date.now() },
    ];
    await watched.fleet.schedulers.askNow();
    for (const pid of containers)
      await expectView(watched, 'n01', pid, { verdict: 'rogue', reason: 'job-ended', job: APP });
    const daemons = node.processes().filter(({ name }) => name === 'java');
    expect(daemons.map(({ pid }) => watched.viewOf('n01', pid)?.verdict)).toEqual(['system', 'system']);
  });

  it("turns to curl and the login's Kerberos ticket when the server wants one", async () => {
    active.kerberos = standby.kerberos = true;
    const watched = await watch('scheduler: yarn');
    await expect
      .poll(() => statusOf(watched), PATIENTLY)
      .toMatchObject({ state: 'unreachable', cause: expect.stringContaining('kinit') });
    const script = lab.write(
      'kerberos.sh',
      readFileSync(new URL('../lab/yarn-kerberos.sh', import.meta.url), 'utf8'),
    );
    await lab.node('n01').run(`bash ${script} ${await reservePort()}`);
    await watched.fleet.schedulers.askNow();
    expect(statusOf(watched)).toMatchObject({ state: 'complete' });
  });
});
