import { expect, test } from 'vitest';
import { type Starter, STARTERS } from '../../../../shared/contract/policy';
import { editPolicy } from '../edit-policy';
import { parsePolicy } from '../load-policy';
import { starterText } from './starters';

const add = (text: string, starter: Starter, hosts = 'fe[1-2]') =>
  editPolicy(text, 'policy.yaml', { kind: 'starter', starter, hosts }).text;
const read = (text: string) => parsePolicy(text, 'policy.yaml');

test.each(STARTERS)('%s starts in shadow, and means the same when it is added to a file', (starter) => {
  const alone = read(starterText(starter, 'fe[1-2]'));
  expect(alone.enforcement.mode).toBe('shadow');
  const text = add('# Ours\nminAge: 30s\n', starter);
  expect({ ...read(text), entries: [] }).toEqual({ ...alone, entries: [] });
  expect(text).toMatch(/^# Ours\nminAge: 30s\n[^]*\n {2}# In shadow.*\n {2}mode: shadow\n/);
  expect(add(text, starter)).toBe(text);
});

test("starters combine, and the site's own settings and rules stay in force", () => {
  const own = `loginNodes: { hosts: old1, cpuPercent: 50 }
enforcement:
  mode: off
  rules:
    - { name: editors, action: notify }
`;
  const text = STARTERS.reduce((edited, starter) => add(edited, starter), own);
  const { loginNodes, enforcement } = read(text);
  expect(loginNodes).toMatchObject({ hosts: new Set(['old1', 'fe1', 'fe2']), cpuPercent: 50 });
  expect(enforcement.mode).toBe('off');
  const named = (name: string) => enforcement.rules.filter((rule) => rule.name === name);
  expect(named('editors')).toEqual([enforcement.rules[0]]);
  expect([named('leftovers').length, named('idle-gpus').length]).toEqual([1, 1]);
  expect(text).toMatch(/# A job that leaves its GPUs idle.\n {4}- \{ name: idle-gpus/);
});

test('the login starter is not added with made-up nodes', () => {
  expect(() => editPolicy('', 'policy.yaml', { kind: 'starter', starter: 'login' })).toThrow('which nodes');
});
