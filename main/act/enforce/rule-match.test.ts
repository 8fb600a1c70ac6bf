import { expect, test } from 'vitest';
import { parsePolicy } from '../../config/policy/load-policy';
import { ruleFor } from './rule-match';

const settingsOf = (yaml: string) => parsePolicy(`enforcement:\n  ${yaml}`, 'policy.yaml').enforcement;
const root = {
  host: 'n01',
  user: 'u2001',
  uid: 2001,
  verdict: 'rogue',
  reason: 'job-ended',
  ageSeconds: 600,
  flags: [],
} as const;
const holdings = { cpuPercent: 100, cpuSeconds: 1, rssBytes: 2 ** 30, gpus: 0 };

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
  expect(ruleFor(rules, root, holdings)).toMatchObject({ name: 'rule 2', action: 'warn' });
});

test('unknown matches no rule, and predates-allocation only one that notifies', () => {
  const { rules } = settingsOf('rules: [{action: reap}, {action: warn}, {action: notify}]');
  expect(ruleFor(rules, { ...root, verdict: 'unknown' }, holdings)).toBeUndefined();
  expect(ruleFor(rules, { ...root, reason: 'predates-allocation' }, holdings)?.action).toBe('notify');
});

test('work outside its job fits only a rule that names the flag, and that may only notify', () => {
  const outside = { ...root, verdict: 'reserved', flags: ['outside-job-limits'] } as const;
  const { rules } = settingsOf(
    'rules: [{action: reap}, {action: notify, flags: outside-job-limits, memory: 400M}]',
  );
  expect(ruleFor(rules, outside, holdings)?.name).toBe('rule 2');
  expect(ruleFor(rules, outside, { ...holdings, rssBytes: 1 })).toBeUndefined();
  expect(ruleFor(rules.slice(1), root, holdings)).toBeUndefined();
  expect(() => settingsOf('rules: [{action: reap, flags: outside-job-limits}]')).toThrow('is not rogue');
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

test.each(['hosts:', 'users:', 'users: ""', 'reasons:', 'olderThan:', 'memory:', 'gpu:'])(
  '"%s" is refused',
  (blank) => {
    expect(() => rulesWith(blank)).toThrow(/^policy\.yaml:\d+:/);
  },
);

test.each(['hosts: []', 'users: []'])('"%s" matches nothing', (blank) => {
  expect(ruleFor(rulesWith(blank), root, holdings)).toBeUndefined();
});
