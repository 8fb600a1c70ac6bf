import { copyFileSync, readFileSync } from 'node:fs';
import { type Lab, type LabNode, reservePort } from '../../lab';
import { KEYTAB, MANAGERS } from './configuration';

const script = new URL('../../lab/yarn-kerberos.sh', import.meta.url);

/** A KDC on a ResourceManager's node, which knows `admin` too. These users get tickets on both such nodes. */
export async function startKerberos(lab: Lab, users: string[]): Promise<void> {
  const kdc = lab.node(MANAGERS.rm1);
  const servers = lab.nodes.map(({ name }) => `HTTP/${name}`);
  const additions = [
    ...users.map((user) => `addprinc -pw lab ${user}`),
    ...servers.map((server) => `addprinc -randkey ${server}`),
    `ktadd -k ${KEYTAB} ${servers.join(' ')}`,
  ];
  await kdc.run(`bash ${lab.write('kerberos.sh', readFileSync(script, 'utf8'))} ${await reservePort()}`);
  await kdc.run(`${additions.map((query) => `kadmin.local -q '${query}'`).join('; ')}; chmod 644 ${KEYTAB}`);
  for (const node of lab.nodes.filter((each) => each !== kdc))
    for (const file of ['/etc/krb5.conf', KEYTAB]) copyFileSync(kdc.path(file), node.path(file));
  await kdc.run('kdestroy', { user: 'admin' });
  await giveTickets(
    Object.values(MANAGERS).map((name) => lab.node(name)),
    users,
  );
}

export async function giveTickets(nodes: LabNode[], users: string[]): Promise<void> {
  for (const node of nodes) for (const user of users) await node.run(`echo lab | kinit ${user}`, { user });
}
