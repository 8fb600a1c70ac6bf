import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createEngine } from '../../../main/engine/engine';
import { runScript } from '../../../main/node/transport/run-script';
import type { Connection } from '../../../main/node/transport/transport';
import { type Lab, reservePort, startLab, waitFor } from '../../lab';
import { describeLab } from '../../lab/vitest';
import { startClient } from '../../engine/testing/ssh-client';
import { configWith, keylessConfig, scratchFile, startBrokenServer } from '../../engine/testing/ssh-site';

const NODES = ['n01', 'n02', 'n03', 'n04'];
const GATEWAYS = ['gw1', 'gw2'];

describeLab("ClusterShell's tree", () => {
  let lab: Lab;
  let sshConfig: string;
  beforeAll(async () => {
    lab = await startLab({
      sshdConfig: ['KexAlgorithms curve25519-sha256', 'AcceptEnv VIA'],
      nodes: [...NODES, ...GATEWAYS].map((name) => ({ name })),
    });
    // Each gateway signs its logins, and the console's own configuration cannot reach a node at all.
    for (const name of GATEWAYS) {
      await lab.node(name).run(`
        cd /home/admin/.ssh; cp ${lab.identityFile} id_ed25519
        { echo SetEnv VIA=${name}; grep -v IdentityFile ${lab.sshConfig}; } >config; chown admin id_ed25519 config`);
    }
    sshConfig = configWith(lab, 'Host n0?', `Port ${await reservePort()}`);
  });
  afterAll(() => lab.close());

  const topology = (...routes: string[]) => scratchFile(lab, ['[routes]', ...routes].join('\n'));
  const twoGateways = () => topology('admin1: gw[1-2]', 'gw[1-2]: n[01-04]');
  const start = (topologyFile = twoGateways()) => startClient({ kind: 'clush', sshConfig, topologyFile });
  const gatewayOf = async (connection: Connection) =>
    (await runScript(connection, 'echo $VIA')).stdout.trim();

  async function converse(connection: Connection) {
    const shell = await connection.openShell();
    shell.stdin.write('echo $VIA; exec cat\n');
    const say = async (words: string) => {
      shell.stdin.write(words);
      return String(await once(shell.stdout, 'data'));
    };
    return { connection, shell, say, gateway: String(await once(shell.stdout, 'data')).trim() };
  }

  test('each shell has its own input, and the nodes are shared between the gateways', async () => {
    const { connect } = start();
    const talks = await Promise.all(NODES.map(async (name) => converse(await connect(name))));
    expect(await Promise.all(talks.map(({ say }, index) => say(`to ${index}`)))).toEqual([
      'to 0',
      'to 1',
      'to 2',
      'to 3',
    ]);
    expect(talks.map(({ gateway }) => gateway).toSorted()).toEqual(['gw1', 'gw1', 'gw2', 'gw2']);
  });

  test('output, errors, status and forwarded streams arrive byte for byte', async () => {
    const connection = await start().connect('n01');
    const result = await runScript(connection, String.raw`printf 'a\rb\r\n\nc'; seq 50000 >&2; exit 3`);
    expect(result).toMatchObject({ code: 3, stdout: 'a\rb\r\n\nc' });
    expect(result.stderr).toBe(Array.from({ length: 50_000 }, (_, index) => `${index + 1}\n`).join(''));

    const port = await startBrokenServer((socket) =>
      socket.once('data', (data) => socket.end(`${String(data)}\0pong`)),
    );
    const stream = await connection.forward('127.0.0.1', port);
    stream.write('ping');
    expect(await text(stream)).toBe('ping\0pong');
  });

  test('gateways can stand behind gateways', async () => {
    const connection = await start(topology('admin1: gw1', 'gw1: gw2', 'gw2: n[01-04]')).connect('n03');
    expect(await gatewayOf(connection)).toBe('gw2');
    expect(
      lab
        .node('gw1')
        .processes()
        .map(({ name }) => name),
    ).toContain('python3');
  });

  test('nothing is left on nodes or gateways when a shell or the transport is closed', async () => {
    const left = () =>
      lab.nodes
        .flatMap((node) => node.processes().map(({ name }) => name))
        .filter((name) => /^(cat|ssh|python3)$/.test(name));
    const { connect, transport } = start();
    const [first] = await Promise.all(NODES.map(async (name) => converse(await connect(name))));
    first!.shell.close();
    await expect.poll(() => left().filter((name) => name === 'cat'), { timeout: 30_000 }).toHaveLength(3);
    await transport.close();
    await expect.poll(left, { timeout: 30_000 }).toEqual([]);
  });

  test('a failure names its cause: a node, a gateway or the topology file', async () => {
    const { visit } = start();
    expect(await visit('n01', { port: await reservePort() })).toBe('network: connection refused');
    expect(await visit('n01', { user: 'nobody_known' })).toBe('login: key refused');

    const lockedOut = startClient({
      kind: 'clush',
      sshConfig: keylessConfig(lab),
      topologyFile: twoGateways(),
    });
    expect(await lockedOut.visit('n01')).toMatch(/^network: gateway gw\d: .*Permission denied/);
    const broken = scratchFile(lab, 'gw1 n01');
    expect(await start(broken).visit('n01')).toContain(`configuration: ${broken}: not a topology file`);
  });

  test('the engine finds and reaps rogues through the gateways, and through the one that is left', async () => {
    const engine = createEngine({ home: `${lab.dir}/home`, lifetime: 'standing' });
    onTestFinished(() => engine.close());
    const { fleet } = await engine.open({
      targets: { kind: 'hosts', list: 'n[01-04]' },
      transport: 'clush',
      topologyFile: twoGateways(),
      sshConfig,
      policyFile: scratchFile(
        lab,
        'scheduler: none\nminAge: 0s\nreservations: [{ user: u2002, hosts: n01 }]',
      ),
      intervalSeconds: 0.5,
    });
    const reserved = await lab.node('n01').daemon('sleep 600', { user: 'u2002' });

    async function plantAndReap(requestId: string) {
      const nodes = NODES.map((name) => lab.node(name));
      const pids = await Promise.all(nodes.map((node) => node.daemon('sleep 600', { user: 'u2001' })));
      await waitFor('a rogue on each node', () =>
        [...fleet.nodes.values()].every(
          ({ state, rogues }, index) => state === 'live' && rogues[0]?.pid === pids[index],
        ),
      );
      const reply = await engine.call('reap.run', { requestId, selection: { kind: 'rogues' } });
      expect(reply).toMatchObject({ value: { results: NODES.map(() => ({ outcome: 'gone' })) } });
      expect(nodes.filter((node, index) => node.isAlive(pids[index]!))).toEqual([]);
    }

    await plantAndReap('both-gateways');
    await lab.node('gw2').stop();
    onTestFinished(() => lab.node('gw2').start());
    await plantAndReap('one-gateway');
    expect(lab.node('n01').isAlive(reserved)).toBe(true);
  });

  test('when a gateway dies, its nodes come back through the other, whose own nodes never notice', async () => {
    const { connect } = start();
    const talks = await Promise.all(
      NODES.map(async (name) => ({ name, ...(await converse(await connect(name))) })),
    );
    await lab.node('gw1').stop();

    for (const { name, gateway, connection, shell } of talks) {
      if (gateway === 'gw2') continue;
      expect(await connection.closed).toMatch(/^gateway gw1: /);
      shell.stdout.resume();
      expect(await shell.exited).toBeNull();
      expect(await gatewayOf(await connect(name))).toBe('gw2');
    }
    for (const { say } of talks.filter(({ gateway }) => gateway === 'gw2'))
      expect(await say('still here')).toBe('still here');
    expect(await start().visitAll(NODES)).toEqual(NODES.map((name) => `admin@${name}`));
  });
});
