import { expect, test } from 'vitest';
import { parsePolicy } from '../../config/policy/load-policy';
import type { Rule } from '../../config/policy/enforcement-settings';
import { job, nodeOf, type Scene, type Sketch, slurm } from '../../rules/testing/scene';
import { fitsKeys, ruledTreesOf } from './rule-match';

const settingsOf = (yaml: string) => parsePolicy(`enforcement:\n  ${yaml}`, 'policy.yaml').enforcement;
const root = { user: 'u2001', uid: 2001, reason: 'job-ended', ageSeconds: 600 } as const;
const holdings = { cpuPercent: 100, cpuSeconds: 1, rssBytes: 2 ** 30, gpus: 0 };
const ruleFor = (rules: Rule[], given: Parameters<typeof fitsKeys>[1]) =>
  rules.find((rule) => fitsKeys(rule, given, holdings, ['n01']));

test.each([
  ['reasons: job-ended', 'reasons: [no-allocation, over-limit]'],
  ['hosts: "n[01-02]"', 'hosts: n02'],
  ['users: u2001', 'users: u200'],
  ['users: 2001', 'users: 2002'],
  ['olderThan: 10m', 'olderThan: 601s'],
  ['cpuPercent: 100', 'cpuPercent: 101%'],
  ['memory: 1GiB', 'memory: 1025MiB'],
  ['gpu: no', 'gpu: yes'],
])('{%s} matches and {%s} does not', (fits, misses) => {
  const { rules } = settingsOf(`rules: [{action: reap, ${misses}}, {action: Warn, ${fits}}, {action: reap}]`);
  expect(ruleFor(rules, root)).toMatchObject({ name: 'rule 2', action: 'warn' });
});

test('predates-allocation matches only a rule that notifies', () => {
  const { rules } = settingsOf('rules: [{action: reap}, {action: warn}, {action: notify}]');
  expect(ruleFor(rules, { ...root, reason: 'predates-allocation' })?.action).toBe('notify');
});

/** "action: PIDs" for each tree or branch. */
function sharedOut(rules: string, processes: Sketch[], scene: Partial<Scene> = {}): string[] {
  return ruledTreesOf(nodeOf({ processes, ...scene }), settingsOf(`rules: [${rules}]`).rules).map(
    ({ rule, left, tree }) => `${rule?.action ?? left}: ${tree.members.map(({ pid }) => pid).join(' ')}`,
  );
}

const session = [
  { pid: 10, args: 'bash run.sh' },
  { pid: 11, ppid: 10, args: 'ssh-agent -D', age: 60 },
  { pid: 12, ppid: 10, args: 'python train.py', cpuPercent: 99 },
  { pid: 13, ppid: 12, args: 'ffmpeg' },
];
const NONE = 'no rule matches it';

test.each([
  ['{action: reap}', ['reap: 10 11 12 13']],
  ['{where: name:*-agent, action: reap}', ['reap: 11', `${NONE}: 10 12 13`]],
  ['{where: cpu>50, action: reap}', ['reap: 12 13', `${NONE}: 10 11`]],
  ['{where: name:ssh-agent, olderThan: 10m, action: reap}', [`${NONE}: 10 11 12 13`]],
  ['{where: cpu<1, action: reap}', [`${NONE}: 10 11 12 13`]],
  ['{where: -name:ffmpeg, action: reap}', [`${NONE}: 10 11 12 13`]],
  ['{where: "cpu<100 !user:u2002", action: reap}', ['reap: 10 11 12 13']],
  ['{where: name:ssh-agent, action: reap}, {action: warn}', ['reap: 11', 'warn: 10 12 13']],
  [
    '{where: name:python, action: notify}, {action: reap}',
    ['notify: 12 13', 'reap: 11', 'it started something that rule 1 decides on: 10'],
  ],
  [
    '{where: flag:outside-job-limits, action: notify}, {where: flag:idle, action: notify}',
    [`${NONE}: 10 11 12 13`],
  ],
])('%s shares a tree out as %j', (rules, parts) => {
  expect(sharedOut(rules, session)).toEqual(parts);
});

test('a busy child that is too young to be judged keeps its idle parent', () => {
  const young = { pid: 11, ppid: 10, age: 3, cpuPercent: 99 };
  expect(sharedOut('{where: cpu<1, action: reap}', [session[0]!, young])).toEqual([`${NONE}: 10`]);
});

test.each([
  ['cmd:train', { args: null }],
  ['!cmd:train', { args: null }],
  ['origin:editor', { args: null }],
  ['cpu>50', { cpuPercent: null }],
  ['cpu<50', { cpuPercent: null }],
  ['origin:cron', { cgroup: '/user.slice/user-2001.slice/session-4.scope' }],
])('while %s cannot be decided, neither its rule nor a later one takes anything', (where, unread) => {
  expect(sharedOut(`{where: "${where}", action: warn}, {action: reap}`, [{ pid: 10, ...unread }])).toEqual([
    'whether rule 1 matches it is not known yet: 10',
  ]);
});

test("an editor's server goes after 8 hours with all that it started, and never from its owner's node", () => {
  const rule = '{where: origin:editor age>8h, action: warn}';
  const editor = (age: number) => [
    { pid: 10, args: '/home/u/.vscode-server/bin/node', age },
    { pid: 11, ppid: 10, args: 'pylsp', age: 100 },
    { pid: 12, age: 40_000 },
  ];
  expect(sharedOut(rule, editor(30_000))).toEqual(['warn: 10 11', `${NONE}: 12`]);
  expect(sharedOut(rule, editor(20_000))).toEqual([`${NONE}: 10 11`, `${NONE}: 12`]);
  const evidence = slurm(job('42', 'u2001', { startedAt: 0 }));
  expect(sharedOut(rule, editor(30_000), { evidence })).toEqual([]);
});

test('it is off without rules, and in shadow until the policy says enforce', () => {
  expect(parsePolicy('', 'policy.yaml').enforcement.mode).toBe('off');
  expect(settingsOf('mode: enforce').mode).toBe('off');
  expect(settingsOf('rules: [{action: reap}]').mode).toBe('shadow');
  expect(settingsOf('{mode: Enforce, rules: [{action: reap}]}').mode).toBe('enforce');
});

test.each([
  ['rules: [{action: reap, reasons: predates-allocation}]', /never reaped automatically/],
  ['rules: [{action: reap, reasons: too-young}]', /reasons/],
  ['rules: [{action: reap, host: n01}]', /host/],
  ['rules: [{action: reap, where: orign:editor}]', /Did you mean "origin"/],
  ['rules: [{action: reap, where: origin:editors}]', /not an origin; did you mean "editor"/],
  ['rules: [{action: reap, where: origin editor}]', /every term needs one/],
  ['rules: [{action: reap, where: user:a or name:b}]', /"or" has no field/],
  ['rules: [{action: reap, where: user:a user:b}]', /cannot come twice/],
  ['rules: [{action: reap, where: {origin: editor}}]', /no space after a colon/],
  ['rules: [{action: reap, where: !name:python }]', /put the value in quotes/],
  ['rules: [{action: reap, where: mem>4}]', /unit/],
  ['rules: [{action: reap, where: group:staff}]', /exempt.groups/],
  ['rules: [{action: reap, where: verdict:unknown}]', /only rogues/],
  ['rules: [{action: reap, where: reason:predates-allocation}]', /never reaped automatically/],
  ['rules: [{action: warn, where: flag:outside-job-limits}]', /is not rogue/],
  ['rules: [{action: reap, where: flag:idle}]', /use action: notify/],
  ['rules: [{action: notify, where: flag:idle cmd:x}]', /a job has no cmd/],
  ['rules: [{action: warn, silent: true}]', /a warning is a message/],
  ['rules: [{action: limit, cpuPercent: 50, for: 1h}]', /expected caps and a time/],
  ['rules: [{action: limit, limit: {for: 1h}}]', /expected caps and a time/],
  ['rules: [{action: reap, limit: {memory: 1G, for: 1h}}]', /only with action: limit/],
  ['rules: [{hosts: n01}]', /action/],
  ['hooks: [{webhook: "file:///tmp/x"}]', /http or https/],
  ['hooks: [{events: rogue}]', /either webhook or command/],
  ['breaker: {nodes: 0}', /1 or more/],
])('%s is refused with its line', (yaml, cause) => {
  expect(() => settingsOf(yaml)).toThrow(cause);
  expect(() => settingsOf(yaml)).toThrow(/^policy\.yaml:2:/);
});

// A condition that was left blank must not widen the rule to every rogue.
const rulesWith = (condition: string) => settingsOf(`rules:\n    - action: reap\n      ${condition}\n`).rules;

test.each([
  'where:',
  'where: " "',
  'hosts:',
  'users:',
  'users: ""',
  'reasons:',
  'olderThan:',
  'memory:',
  'gpu:',
])('"%s" is refused', (blank) => {
  expect(() => rulesWith(blank)).toThrow(/^policy\.yaml:\d+:/);
});

test.each(['hosts: []', 'users: []'])('"%s" matches nothing', (blank) => {
  expect(ruleFor(rulesWith(blank), root)).toBeUndefined();
});
