import { describe, expect, test } from 'vitest';
import { describeFinding } from '../../../shared/contract/policy';
import { hostNamed } from '../../../shared/host';
import { parsePolicy } from '../../config/policy/load-policy';
import { answered } from '../../config/policy/testing/directory';
import { KnownHosts } from '../../fleet/known-hosts';
import { nodeOf, WALL } from '../../rules/testing/scene';
import { checkPolicy } from './check-policy';
import { policyHoldOn } from './hold-automation';
import { tallyNodes } from './tally-entries';

/** n01 and n02, which is in the group "fat" and has a local account. Slurm lists n03 and nn01 as well. */
function fleetUnder(text: string, { silent = false } = {}) {
  const policy = parsePolicy(text, 'p.yaml');
  const nodes = ['n01', 'n02'].map((host) => {
    const scene = { host, policy, processes: [{ pid: 11, args: '/opt/bin/mirror --all' }] };
    const isSecond = host === 'n02';
    const local = isSecond ? { 'user:local': { id: 5000, name: 'local' } } : undefined;
    return nodeOf(silent ? scene : answered(scene, local), {
      host: { ...hostNamed(host), groups: isSecond ? ['fat'] : [] },
    });
  });
  const known = new KnownHosts(['n01', 'n02', 'n03', 'nn01']);
  return {
    policy,
    nodes: new Map(nodes.map((node) => [node.host.name, node])),
    isKnownHost: (name: string) => known.has(name),
  };
}

/** With each node in a shard of its own. */
function check(text: string, { isPartial = false, silent = false } = {}) {
  const fleet = fleetUnder(text, { silent });
  const tallies = [...fleet.nodes.values()].map((node) => tallyNodes(fleet, [node]));
  return checkPolicy(fleet, tallies, { isPartial, now: WALL });
}
const problemsOf = (text: string) => check(text).problems.map(describeFinding);

test.each([
  [
    'exempt:\n  users:\n    - backup\n    - U2001',
    ':4: exempt.users: there is no user "U2001"; did you mean u2001?',
  ],
  ['exempt:\n  users: backup,\n    nosuch', ':3: exempt.users: no node has the user "nosuch".'],
  ['exempt: {users: u2001 nosuch}', ':1: exempt.users: "u2001 nosuch" is read as one name'],
  [
    'exempt: {users: hpcadmin}',
    ':1: exempt.users: "hpcadmin" is a group, and no user. List it under exempt.groups.',
  ],
  ['exempt: {groups: nosuch}', ':1: exempt.groups: no node has the group "nosuch".'],
  ['exempt: {commands: /usr/bin/rsnyc}', ':1: exempt.commands: no node has the program "/usr/bin/rsnyc".'],
  [
    'exempt:\n  commands:\n    - tar\n    - command: mirror',
    ':4: exempt.commands: "mirror" does not match "/opt/bin/mirror --all"',
  ],
  ['exempt: {commands: /srv/*}', ':1: exempt.commands: "/srv/*" is compared letter for letter'],
  ['serviceUsers: [hdfs, hive, nosuch]', ':1: serviceUsers: no node has the user "nosuch".'],
  ['schedulerUsers: [DUCC, dcuc]', ':1: schedulerUsers: there is no user "dcuc"; did you mean ducc?'],
  [
    'reservations:\n  - user: u2001\n  - user: u2001\n    hosts: n[1-2]',
    ':4: reservations.hosts: "n[1-2]" does not match n[01-02]',
  ],
  ['loginNodes:\n  hosts:\n    - n01\n    - login9', ':4: loginNodes.hosts: "login9" matches no node'],
  ['computeNodes: n01&n02', ':1: computeNodes: "n01&n02" matches no node'],
  ['computeNodes: n01,head', ':1: computeNodes: "head" matches no node'],
  ['enforcement:\n  maintenance: n2', ':2: enforcement.maintenance: "n2" does not match n02'],
  [
    'enforcement:\n  rules:\n    - {action: reap, hosts: n99}',
    ':3: enforcement.rules.hosts: "n99" matches no node',
  ],
  [
    'enforcement:\n  rules:\n    - {action: reap, users: u2001 u2002}',
    ':3: enforcement.rules.users: "u2001 u2002" is read as one',
  ],
  [
    'enforcement:\n  rules:\n    - {action: reap, hosts: "n[01-02]!n2"}',
    ':3: enforcement.rules.hosts: "n2" excludes no node',
  ],
])('%j is reported', (text, message) => {
  expect(problemsOf(text)).toEqual([expect.stringContaining(`p.yaml${message}`)]);
});

test.each([
  ['a user who runs nothing, a uid, and an account on one node', 'exempt: {users: [backup, 7777, local]}'],
  ['names that are read as meant', 'exempt: {users: u2001 u2002, groups: domain users}'],
  [
    'commands that do not run now',
    'exempt: {commands: [/usr/bin/tar, matlab, /opt/x/y, "/^a.*b/", "ls *.o"]}',
  ],
  ['a range that is wider than the targets', 'computeNodes: n[01-64]'],
  ['nodes that only the scheduler lists', 'enforcement: {maintenance: "n03,nn01"}'],
  ['a domain and a capital letter', 'enforcement: {maintenance: "n01.hpc.example,N02"}'],
  ['an exclusion that works', 'computeNodes: n[01-02]!n02'],
  ['a reservation that has ended', 'reservations: {user: gone, hosts: old1, until: 2020-01-01}'],
])('no alarm for %s', (_, text) => {
  expect(check(text)).toMatchObject({ problems: [], unchecked: [] });
});

test('among some of the nodes, another host is not checked, and a plain slip is still a problem', () => {
  expect(check('enforcement: {maintenance: "login1,n1"}', { isPartial: true })).toMatchObject({
    problems: [{ entry: 'n1', hosts: 'n01' }],
    unchecked: [{ entry: 'login1' }],
  });
});

test('a name that no directory has answered about is not checked', () => {
  expect(check('exempt: {users: U2001}', { silent: true })).toMatchObject({
    problems: [],
    unchecked: [{ entry: 'U2001' }],
  });
});

test("DUCC's properties are checked by their own line", () => {
  const [entry] = parsePolicy(
    '\nducc.agent.rogue.process.user.exclusion.filter=U2001',
    'd.properties',
  ).entries;
  expect(entry).toMatchObject({ key: 'exempt.users', text: 'U2001', file: 'd.properties', line: 2 });
});

describe('automatic action', () => {
  function held(enforcement: string, user?: string) {
    const fleet = fleetUnder(`enforcement: ${enforcement}`);
    return [...fleet.nodes]
      .filter(([, node]) => policyHoldOn(fleet, node, user) !== null)
      .map(([name]) => name);
  }

  test.each([
    '{maintenance: n2}',
    '{maintenance: "@fat"}',
    '{rules: [{hosts: n2, action: notify}, {action: reap}]}',
    '{rules: [{hosts: "n[01-02]!N02", action: reap}]}',
  ])('%s holds it on n02 alone', (enforcement) => {
    expect(held(enforcement)).toEqual(['n02']);
  });

  test.each(['{maintenance: n09}', '{maintenance: nn01}', '{rules: [{hosts: n2, action: reap}]}'])(
    '%s holds nothing',
    (enforcement) => {
      expect(held(enforcement)).toEqual([]);
    },
  );

  test.each(['U2001', 'u2001 u2003'])('a gentler rule for %j holds it for that user', (users) => {
    const rules = `{rules: [{users: ${users}, action: notify}, {action: reap}]}`;
    expect([held(rules, 'u2001'), held(rules, 'u2002')]).toEqual([['n01', 'n02'], []]);
  });
});
