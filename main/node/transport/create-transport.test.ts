import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../../shared/errors';
import { folderWith, read } from '../../config/inventory/testing/files';
import { examineAccess } from '../../report/doctor/examine-access';
import { checkTransportFiles, createTransport } from './create-transport';

const ask = async () => null;

test.each([
  ['auto', 'sshConfig', 'confg', 'no such file (named as the ssh_config)'],
  ['clush', 'sshConfig', '.', 'is a folder, not a file (named as the ssh_config)'],
  ['clush', 'topologyFile', 'config/topology', 'no such file (named as the topology file)'],
] as const)('%s refuses %s %j at once', (kind, option, name, cause) => {
  const file = join(folderWith({ config: '' }), name);
  expect(() => checkTransportFiles({ kind, [option]: file })).toThrow(new InputError(`${file}: ${cause}`));
});

test.each(['none', '/dev/null'])('%s stands for no ssh_config, as it does for ssh', (sshConfig) => {
  expect(() => checkTransportFiles({ kind: 'auto', sshConfig })).not.toThrow();
});

test('a count of processes that was taken for a port is named by the error and by doctor', async () => {
  const { hosts } = await read('ops@n01:8');
  // It stands in for a closed port, so that no port of this machine is tried.
  const folder = folderWith({ config: `ProxyCommand sh -c "echo port %p: Connection refused >&2"` });
  const transport = createTransport({ kind: 'ssh2', sshConfig: join(folder, 'config'), ask });
  const failure = await transport.connect(hosts[0]!, new AbortController().signal).catch((error) => error);
  await transport.close();
  expect(failure.message).toMatch(/^connection refused \(":8" .* SSH port; .* " slots=8"/);
  expect(examineAccess({ state: 'offline', failure, snapshot: null } as never)).toMatchObject([
    { check: 'connection', status: 'failed', message: failure.message },
  ]);
});
