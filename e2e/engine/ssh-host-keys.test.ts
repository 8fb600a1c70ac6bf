import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Lab, startLab } from '../lab';
import { generateKey } from '../lab/keys';
import { describeLab } from '../lab/vitest';
import { type Answerer, startClient, trustAll } from './testing/ssh-client';
import { configWith, scratchFile } from './testing/ssh-site';

describeLab('host keys', () => {
  let lab: Lab;
  let strangerKey: string;
  beforeAll(async () => {
    const certify = `
      ssh-keygen -q -t ed25519 -N '' -f $LAB_DIR/authority
      ssh-keygen -q -s $LAB_DIR/authority -I n03 -h -n 127.0.0.1 /etc/ssh/ssh_host_ed25519_key.pub`;
    lab = await startLab({
      sshdConfig: ['KexAlgorithms curve25519-sha256'],
      nodes: [
        { hostKeyTypes: ['ed25519', 'ecdsa', 'rsa'] },
        {},
        { setup: certify, sshdConfig: ['HostCertificate /etc/ssh/ssh_host_ed25519_key-cert.pub'] },
      ],
    });
    strangerKey = await generateKey(`${lab.dir}/stranger`);
  });
  afterAll(() => lab.close());

  const nameOf = (node: string) => `[127.0.0.1]:${lab.node(node).port}`;
  const keyOf = (node: string, index = 0) => lab.node(node).hostKeys[index]!;
  const fingerprintOf = (node: string) =>
    execFileSync('ssh-keygen', ['-lf', '-'], { input: keyOf(node), encoding: 'utf8' }).split(' ')[1]!;

  function clientKnowing(
    kind: 'auto' | 'ssh2' | 'openssh',
    known: string[],
    lines: string[] = [],
    answer?: Answerer,
  ) {
    const knownHosts = scratchFile(lab, known.join('\n'));
    const sshConfig = configWith(lab, `UserKnownHostsFile ${knownHosts}`, ...lines);
    return { ...startClient({ kind, sshConfig }, answer), knownHosts, sshConfig };
  }

  describe.each(['ssh2', 'openssh'] as const)('over %s', (kind) => {
    test.each([
      ['ECDSA', 1],
      ['RSA', 2],
    ])(
      'a host known only by its %s key, under a hashed name, connects with no question',
      async (_type, index) => {
        const { visit, questions, knownHosts } = clientKnowing(kind, [
          `${nameOf('n01')} ${keyOf('n01', index)}`,
        ]);
        execFileSync('ssh-keygen', ['-Hf', knownHosts], { stdio: 'ignore' });
        expect(readFileSync(knownHosts, 'utf8')).toMatch(/^\|1\|/);
        expect(await visit('n01')).toBe('admin@n01');
        expect(questions).toEqual([]);
      },
    );

    test('wildcards, negations, aliases and names without a port count as they do for ssh', async () => {
      const known = [
        `[127.0.0.?]:*,!${nameOf('n02')} ${keyOf('n01')}`,
        `127.0.0.1 ${keyOf('n02')}`,
        `n03-alias ${keyOf('n03')}`,
      ];
      const { visitAll } = clientKnowing(kind, known, ['Host n03', 'HostKeyAlias n03-alias']);
      expect(await visitAll(['n01', 'n02', 'n03'])).toEqual(['admin@n01', 'admin@n02', 'admin@n03']);
    });

    test.each(['ask', 'no'])(
      'changed and revoked keys are refused, with StrictHostKeyChecking %s',
      async (mode) => {
        const known = [
          `${nameOf('n01')} ${strangerKey}`,
          `${nameOf('n02')} ${keyOf('n02')}`,
          `@revoked * ${keyOf('n02')}`,
        ];
        const { visit, visitAll, questions, knownHosts } = clientKnowing(
          kind,
          known,
          [`StrictHostKeyChecking ${mode}`],
          trustAll,
        );
        expect(await visitAll(['n01', 'n02'])).toEqual([
          'host-key: host key changed',
          'host-key: host key revoked',
        ]);
        expect(questions).toEqual([]);

        writeFileSync(knownHosts, `${nameOf('n01')} ${keyOf('n01')}\n`);
        expect(await visit('n01')).toBe('admin@n01');
      },
    );

    test('unknown keys are reviewed in one batch, and those accepted are saved for ssh too', async () => {
      const accepted = [fingerprintOf('n01'), fingerprintOf('n03')];
      const client = clientKnowing(
        kind,
        [`other ${strangerKey}`],
        ['HashKnownHosts yes', 'HostKeyAlgorithms ssh-ed25519'],
        () => accepted,
      );
      const declined = 'host-key: host key unknown and not accepted';

      expect(await client.visitAll(['n01', 'n02', 'n03'])).toEqual(['admin@n01', declined, 'admin@n03']);
      expect(await client.visit('n02')).toBe(declined);
      const keys = lab.nodes.map(({ name }) => ({ host: name, fingerprint: fingerprintOf(name) }));
      expect(client.questions).toMatchObject([{ kind: 'host-keys', keys }]);
      const saved = readFileSync(client.knownHosts, 'utf8');
      expect(saved).toMatch(/^other \S+ \S+\n(\|1\|\S+ ssh-ed25519 \S+\n){2}$/);
      execFileSync('ssh', ['-F', client.sshConfig, '-o', 'StrictHostKeyChecking=yes', 'n03', 'true']);

      accepted.push(fingerprintOf('n02'));
      client.transport.retry();
      expect(await client.visit('n02')).toBe('admin@n02');
    });

    test('StrictHostKeyChecking yes refuses an unknown key, and accept-new saves it, without a question', async () => {
      const lines = ['Host n01', 'StrictHostKeyChecking yes', 'Host n02', 'StrictHostKeyChecking accept-new'];
      const { visitAll, questions, knownHosts } = clientKnowing(kind, [], lines, trustAll);
      expect(await visitAll(['n01', 'n02'])).toEqual([
        'host-key: host key unknown, and StrictHostKeyChecking is on',
        'admin@n02',
      ]);
      expect(questions).toEqual([]);
      expect(readFileSync(knownHosts, 'utf8').trim()).toBe(`${nameOf('n02')} ${keyOf('n02')}`);
    });

    test("a proxy command's own unknown key is reviewed under the bastion's name", async () => {
      const inner = configWith(lab, `UserKnownHostsFile ${scratchFile(lab, '')}`, 'HostKeyAlias gate');
      const lines = [`ProxyCommand ssh -F ${inner} -W %h:%p n02`];
      const { visit, questions } = clientKnowing(kind, [`${nameOf('n01')} ${keyOf('n01')}`], lines, trustAll);
      expect(await visit('n01')).toBe('admin@n01');
      expect(questions).toMatchObject([{ keys: [{ host: 'gate', fingerprint: fingerprintOf('n02') }] }]);
    });
  });

  test('a key is saved on a line of its own, even if the last line was not ended', async () => {
    const { visit, knownHosts } = clientKnowing('auto', [], ['StrictHostKeyChecking accept-new']);
    writeFileSync(knownHosts, `other ${strangerKey}`);
    await visit('n02');
    expect(readFileSync(knownHosts, 'utf8')).toBe(`other ${strangerKey}\n${nameOf('n02')} ${keyOf('n02')}\n`);
  });

  test('a certificate authority in known_hosts brings in OpenSSH', async () => {
    const authority = readFileSync(`${lab.dir}/authority.pub`, 'utf8');
    const { visit, questions } = clientKnowing('auto', [`@cert-authority * ${authority}`]);
    expect(await visit('n03')).toBe('admin@n03');
    expect(questions).toEqual([]);
  });
});
