// Records the replies that the quick tests' stand-in is made of: npx tsx e2e/real/yarn/record.ts
import { mkdirSync, writeFileSync } from 'node:fs';
import type { Recorded } from '../../../main/schedulers/testing/yarn-recording';
import { JMX_PATHS } from '../../../main/schedulers/yarn/jmx';
import { startApplication } from './applications';
import { YarnCluster } from './cluster';
import { MANAGERS, PHYSICS, type Setup } from './configuration';
import { giveTickets } from './kerberos';

const FOLDER = new URL('../../../main/schedulers/yarn/fixtures/', import.meta.url);
const API = 'ws/v1/cluster';

async function record(version: string, scheduler: Setup['scheduler']): Promise<void> {
  const account = { name: 'yarn', uid: 1101 };
  const cluster = await YarnCluster.start({
    version,
    scheduler,
    account,
    home: '/opt/hadoop',
    secured: true,
  });
  const replies: Recorded[] = [];
  const keep = async (name: string, path: string, user = account.name, base = cluster.urlOf('rm1')) => {
    const curl = `curl -si --globoff --negotiate --user : --header 'Accept: application/json' '${base}/${path}'`;
    const parts = (await cluster.lab.node(MANAGERS.rm1).tryRun(curl, { user })).stdout.split('\r\n\r\n');
    const [statusLine = '', ...lines] = parts.at(-2)!.split('\r\n');
    const headers = lines.filter((line) => !/^(?:set-cookie|www-authenticate: negotiate .)/i.test(line));
    replies.push({ name, status: Number(statusLine.split(' ')[1]), headers, body: parts.at(-1)! });
  };
  try {
    await giveTickets(cluster.lab.nodes, ['admin']);
    const list = `${API}/apps?deSelects=resourceRequests`;
    await keep('no applications', list);
    const nodes = ['n01', 'n02', 'n09'];
    const application = await startApplication(cluster, { user: 'u2001', queue: PHYSICS[scheduler], nodes });
    const attempts = `${API}/apps/${application.id}/appattempts`;
    const containers = `${attempts}/${application.id.replace('application', 'appattempt')}_000001/containers`;
    await keep('running', list);
    await keep('running, restricted', list, 'admin');
    await keep('attempts', attempts);
    await keep('containers', containers);
    await keep('containers, restricted', containers, 'admin');
    await keep('statistics', `${API}/appstatistics?states=RUNNING`);
    await keep('nodes', `${API}/nodes`);
    await keep('scheduler', `${API}/scheduler`);
    await keep('standby', `${API}/appstatistics`, account.name, cluster.urlOf('rm2'));
    await keep('no ticket', `${API}/appstatistics`, 'u2005');
    await application.unregister();
    await keep('unregistered', list);
    await application.finish();
    await keep('finished', list);
    for (const path of JMX_PATHS) await keep(path, path);
    await cluster.killDaemon(MANAGERS.rm1);
    await keep('standby, alone', `${API}/appstatistics`, account.name, cluster.urlOf('rm2'));
  } finally {
    await cluster.lab.close();
  }
  mkdirSync(FOLDER, { recursive: true });
  const lines = replies.map((reply) => `${JSON.stringify(reply)}\n`);
  writeFileSync(new URL(`hadoop-${version}-${scheduler}.jsonl`, FOLDER), lines.join(''));
}

await record('3.5.0', 'capacity');
await record('3.3.6', 'fair');
