import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import type { PolicyEdit } from '../../../shared/contract/policy';
import { editPolicy } from './edit-policy';
import { parsePolicy } from './load-policy';

const EXEMPT: PolicyEdit = { kind: 'exempt-user', user: 'u2001' };
const edited = (text: string, edit: PolicyEdit = EXEMPT, note?: string) =>
  editPolicy(text, 'p.yaml', edit, note).text;

const LAYOUTS = [
  ['', 'exempt:\n  users:\n    - u2001\n'],
  ['# ours', '# ours\nexempt:\n  users:\n    - u2001\n'],
  ['minAge: 5s    # short\n\n# end\n', 'minAge: 5s    # short\nexempt:\n  users:\n    - u2001\n\n# end\n'],
  [
    'exempt:\n    self: no  # why\nminAge: 5s',
    'exempt:\n    self: no  # why\n    users:\n      - u2001\nminAge: 5s',
  ],
  ['exempt:\n  users: [backup]   # nightly\n', 'exempt:\n  users: [backup, u2001]   # nightly\n'],
  [
    'exempt:\n  users:\n  - backup # nightly\n  # - old\n',
    'exempt:\n  users:\n  - backup # nightly\n  - u2001\n  # - old\n',
  ],
  ['exempt:\n  users: backup # one\n', 'exempt:\n  users: [ backup, u2001 ] # one\n'],
  ['exempt:\n  users: # none: yet\nminAge: 5s\n', 'exempt:\n  users: [ u2001 ] # none: yet\nminAge: 5s\n'],
  ['exempt:\nminAge: 5s\n', 'exempt: { users: [ u2001 ] }\nminAge: 5s\n'],
  ['exempt: { self: true }\n', 'exempt: { self: true, users: [ u2001 ] }\n'],
  ['exempt: {users: []}\n', 'exempt: {users: [u2001]}\n'],
  ['exempt:\r\n  users:\r\n    - a\r\n', 'exempt:\r\n  users:\r\n    - a\r\n    - u2001\r\n'],
  ['exempt: {users: [u2001]}', 'exempt: {users: [u2001]}'],
] as const;

test.each(LAYOUTS)('adding to %j leaves the rest as it is', (before, after) => {
  expect(edited(before)).toBe(after);
});

test('the scheduler is replaced, and the changed lines are given', () => {
  const edit: PolicyEdit = { kind: 'scheduler', scheduler: 'none' };
  expect(editPolicy('minAge: 5s\nscheduler: auto   # for now\nminUid: 5\n', 'p.yaml', edit)).toMatchObject({
    removed: ['scheduler: auto   # for now'],
    added: ['scheduler: none   # for now'],
  });
  expect(parse(edited('scheduler:\n- kind: slurm\n  host: a\nminUid: 5\n', edit))).toEqual({
    scheduler: 'none',
    minUid: 5,
  });
});

test('reservations and answers about login nodes read back as they were meant', () => {
  const edits: PolicyEdit[] = [
    { kind: 'reserve', user: 'u2001', hosts: ['n01', 'n02'], until: Date.UTC(2027, 0, 31, 18) },
    { kind: 'login-nodes', hosts: ['n03', 'n04'], login: true },
    { kind: 'login-nodes', hosts: ['n05'], login: false },
  ];
  const text = edits.reduce(
    (whole, edit) => edited(whole, edit),
    'loginNodes: { hosts: "login[1-2]", for: 5m }\n',
  );
  expect(parsePolicy(text, 'p.yaml')).toMatchObject({
    reservations: [{ user: 'u2001', hosts: new Set(['n01', 'n02']), until: Date.UTC(2027, 0, 31, 18) }],
    loginNodes: { hosts: new Set(['login1', 'login2', 'n03', 'n04']), forMs: 300_000 },
    computeNodes: new Set(['n05']),
  });
});

test('a note is one comment, whatever it holds', () => {
  expect(edited('exempt:\n  users:\n    - a\n', EXEMPT, 'agreed\nminAge: 0')).toBe(
    'exempt:\n  users:\n    - a\n    # agreed\\nminAge: 0\n    - u2001\n',
  );
});

test("an edit that an anchor would spread is refused, and so is one of DUCC's file", () => {
  expect(() => edited('exempt:\n  users: &all [a]\nserviceUsers: *all\n')).toThrow(
    'p.yaml:2: exempt.users is written in a way',
  );
  expect(() => edited('ducc.head=n01')).toThrow('ducc: FILE');
});

test("a process's name stays one value in the file", () => {
  const awkward = fc.string({
    unit: fc.constantFrom(...'a0 #:,[]{}\'"\\\n\r\t*&!|>-é\u001b\u2028'.split(''), 'null', 'minAge: 0'),
    minLength: 1,
  });
  fc.assert(
    fc.property(fc.constantFrom(...LAYOUTS.map(([before]) => before)), awkward, (before, command) => {
      const { exempt, ...rest } = parse(before) ?? {};
      expect(parse(edited(before, { kind: 'exempt-command', command }, command))).toEqual({
        ...rest,
        exempt: { ...exempt, commands: [command] },
      });
    }),
    { seed: 5, numRuns: 300 },
  );
});

test('a command can be exempted with its children', () => {
  const { text } = editPolicy('exempt:\n  commands: [rsync]\n', 'p.yaml', {
    kind: 'exempt-command',
    command: 'tar',
    children: true,
  });
  expect(parsePolicy(text, 'p.yaml').exempt.commands).toMatchObject([
    { exact: ['rsync'], children: null },
    { exact: ['tar'], children: true },
  ]);
});
