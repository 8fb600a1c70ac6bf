import { expect, it } from 'vitest';
import { inputOf } from '../../rules/testing/scene';
import { examineSystem } from './examine-system';

it.each([
  ['a dynamic user', 61_500, '/system.slice/dynamic.service', 'ok'],
  ["a container's own account", 999, `/system.slice/docker-${'c0'.repeat(32)}.scope`, 'ok'],
  ['a subordinate uid', 100_001, '/user.slice/user-2001.slice/session-1.scope', 'ok'],
  ['a login', 2999, '/system.slice/ssh.service', 'warning'],
])('takes a missing name of %s, %i in %s, as %s', (_, uid, cgroup, status) => {
  const { snapshot } = inputOf({
    processes: [{ pid: 7, uid, cgroup }],
    names: { [uid]: null },
    facts: { subordinateUids: [{ owner: 'u2001', first: 100_000, count: 65_536 }] },
  });
  expect(examineSystem(snapshot).find(({ check }) => check === 'names')?.status).toBe(status);
});
