import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { PolicyEdit } from '../../../shared/contract/policy';
import { editPolicy } from './edit-policy';
import { parsePolicy } from './load-policy';
import { writtenEntriesOf } from './written-entries';

const edited = (text: string, edit: PolicyEdit) => editPolicy(text, 'p.yaml', edit).text;
const listed = (text: string) => writtenEntriesOf(text, 'p.yaml');

function without(text: string, subject: string): string {
  const { item, name } = listed(text).allowances.find((each) => each.subject === subject)!;
  return edited(text, { kind: 'remove', item, name });
}

test.each([
  ['exempt:\n  users: [a, b, c] # staff\n', 'exempt:\n  users: [a, c] # staff\n'],
  ['exempt:\n  users: [a, b]\n', 'exempt:\n  users: [a]\n'],
  ['exempt: { users: [ b ] }\n', 'exempt: { users: [] }\n'],
  ['exempt:\n  users: b # one\n', 'exempt:\n  users: [] # one\n'],
  ['exempt:\n  users: a; b\n', 'exempt:\n  users: a\n'],
  ['exempt:\n  users:\n    - b # why\n    - a\n', 'exempt:\n  users:\n    # why\n    - a\n'],
  ['exempt:\r\n  users:\r\n  - a\r\n  - b', 'exempt:\r\n  users:\r\n  - a\r\n'],
  ['loginNodes:\n  hosts:\n  - b\n  for: 5m\n', 'loginNodes:\n  hosts:\n    []\n  for: 5m\n'],
  [
    'reservations:\n  - user: b\n    hosts: n01 # lab\n  - user: a\n',
    'reservations:\n  # lab\n  - user: a\n',
  ],
])('removing b from %j leaves the rest as it is', (before, after) => {
  expect(without(before, 'b')).toBe(after);
  expect(listed(after).allowances.map(({ subject }) => subject)).not.toContain('b');
});

const RULES = `enforcement:
  rules:
    # GPUs are dear
    - name: gpu # first
      gpu: true
      action: warn

    - { name: busy, cpuPercent: 50, action: reap } # second
    -
      name: rest
      action: notify
  grace: 10s # last
`;

test('a rule moves with its comments', () => {
  const moved = edited(RULES, { kind: 'move', item: listed(RULES).rules[0]!.item, by: 1 });
  expect(moved).toContain('# second\n\n    # GPUs are dear\n    - name: gpu # first\n');
});

test('any run of edits to the rules gives the same list as it would to an array, and keeps every comment', () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('move', 'rule', 'add', 'remove'), fc.nat(9)), {
    maxLength: 8,
  });
  const flow =
    'enforcement:\n  rules: [\n    { name: gpu, action: warn }, # first\n    { name: busy, action: reap } ] # last\n';
  const check = (start: string, run: [string, number][]) => {
    let text = start;
    const names = listed(text).rules.map(({ name }) => name);
    for (const [step, [kind, chosen]] of run.entries()) {
      const index = chosen % names.length;
      const [item, rule] = [listed(text).rules[index]?.item, { name: `new #${step}`, action: 'notify' }];
      if (!item || kind === 'add') [text] = [edited(text, { kind: 'rule', rule }), names.push(rule.name)];
      else if (kind === 'rule')
        [text] = [edited(text, { kind, item, rule }), names.splice(index, 1, rule.name)];
      else if (kind === 'remove') [text] = [edited(text, { kind, item }), names.splice(index, 1)];
      else if (index > 0)
        [text] = [
          edited(text, { kind: 'move', item, by: -1 }),
          names.splice(index - 1, 0, ...names.splice(index, 1)),
        ];
    }
    expect(parsePolicy(text, 'p.yaml').enforcement.rules.map(({ name }) => name)).toEqual(names);
    for (const [comment] of start.matchAll(/# .*/g)) expect(text).toContain(comment);
  };
  fc.assert(fc.property(fc.constantFrom(RULES, flow), steps, check), { seed: 1, numRuns: 150 });
});

test('an edit from an outdated listing is refused', () => {
  const { item } = listed(RULES).rules[1]!;
  expect(() => edited(RULES.replace('50', '60'), { kind: 'remove', item })).toThrow('has changed since');
});
