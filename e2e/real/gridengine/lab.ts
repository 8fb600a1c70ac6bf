import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { quote } from 'shlex';
import { type LabNode, startLab, waitFor } from '../../lab';

export type GridLab = Awaited<ReturnType<typeof startGridLab>>;

const HOSTS = ['n01', 'n02'];
const NAMES = [...HOSTS, 'head'];
const NETWORK = '/run/netns/grid';
const ON_NETWORK = `nsenter --net=${NETWORK}`;
const addressOf = (name: string) => `198.51.100.${NAMES.indexOf(name) + 1}`;

/**
 * Grid Engine listens on every address, and knows a host by the address that it calls from. So each node has a
 * network namespace, joined to the others and to nothing else. Only SSH comes in, from the machine's loopback.
 */
const nodeOptions = {
  setup: [
    'ip netns add grid',
    // Debian runs this slow script twice for each command.
    'arch=/usr/share/gridengine/util/arch; name=$($arch); printf "#!/bin/sh\\necho $name\\n" >$arch',
    `printf '%s\\n' '127.0.0.1 localhost' ${NAMES.map((name) => `'${addressOf(name)} ${name}'`).join(' ')} >/etc/hosts`,
    'echo head | install -m 644 -o sgeadmin /dev/stdin /var/lib/gridengine/default/common/act_qmaster',
  ].join('\n'),
  server: `exec socat TCP-LISTEN:$LAB_PORT,bind=127.0.0.1,fork,reuseaddr,nodelay EXEC:'${ON_NETWORK} /usr/sbin/sshd -i',nofork`,
};

function ip(node: LabNode, commands: string[]): void {
  execFileSync('nsenter', [`--net=${node.path(NETWORK)}`, 'ip', '-batch', '-'], {
    input: commands.join('\n'),
  });
}

function connect(head: LabNode, nodes: LabNode[]): void {
  ip(head, [
    'link add eth0 type bridge',
    ...nodes.flatMap((node) => [
      `link add ${node.name} type veth peer name eth0 netns ${node.path(NETWORK)}`,
      `link set ${node.name} master eth0 up`,
    ]),
  ]);
  for (const node of [head, ...nodes]) {
    ip(node, [`address add ${addressOf(node.name)}/24 dev eth0`, 'link set eth0 up', 'link set lo up']);
  }
}

function onNetwork(command: string, user = 'root'): string {
  const login = `setpriv --reuid=${user} --regid=${user} --init-groups --reset-env`;
  return `cd /tmp; exec ${ON_NETWORK} ${login} bash -c ${quote(command)}`;
}

/** Debian's sge_qmaster on `head`, and sge_execd on n01 and n02, with the queues batch.q and long.q. */
export async function startGridLab() {
  const lab = await startLab({ ...nodeOptions, nodes: NAMES.map((name) => ({ name })) });
  const head = lab.node('head');
  const nodes = HOSTS.map((name) => lab.node(name));
  /** Runs a command on the head node, where it can reach Grid Engine. */
  const run = (command: string, user?: string) => head.run(onNetwork(command, user));
  const runScript = (name: string) =>
    run(`bash ${lab.write(name, readFileSync(new URL(name, import.meta.url), 'utf8'))} ${HOSTS.join(' ')}`);
  const startDaemon = (node: LabNode, daemon: string) =>
    node.run(onNetwork(`/usr/sbin/${daemon} >>${node.dir}/node.log 2>&1`));
  async function startMaster() {
    await startDaemon(head, 'sge_qmaster');
    await waitFor('sge_qmaster', async () => (await head.tryRun(onNetwork('qconf -sh'))).status === 0);
  }

  try {
    connect(head, nodes);
    await runScript('create-cell.sh');
    await startMaster();
    await runScript('configure-cell.sh');
    await Promise.all(nodes.map((node) => startDaemon(node, 'sge_execd')));
    await waitFor('the execution hosts', async () => !/-NA-| a?u$/m.test(await run('qstat -f')));
  } catch (error) {
    const { stdout } = await head.tryRun('cat /var/spool/gridengine/qmaster/messages');
    const logs = lab.nodes.map((node) => node.log()).join('');
    await lab.close();
    throw new Error(`Grid Engine did not start:\n${logs}${stdout}`, { cause: error });
  }

  return {
    ...lab,
    head,
    inventory: lab.write('inventory', HOSTS.join('\n')),
    run,
    startMaster,
    /** For a client that stays, such as qrsh. Gives its PID on that node. */
    client: (host: string, command: string, user: string) => lab.node(host).daemon(onNetwork(command, user)),
    /** Gives the job's number. `flags` are qsub's, such as `-q batch.q@n01`. */
    async submit(user: string, script: string, flags: string) {
      const qsub = `qsub -terse -o /dev/null -e /dev/null ${flags} <<'JOB'\n${script}\nJOB`;
      return String(parseInt(await run(qsub, user)));
    },
    async stopMaster() {
      const pid = head.processes().find(({ name }) => name === 'sge_qmaster')!.pid;
      await head.run(`kill -KILL ${pid}`);
      await waitFor('sge_qmaster to end', () => !head.isAlive(pid));
    },
  };
}
