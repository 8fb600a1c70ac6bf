import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { InputError } from '../../../shared/errors';
import { policyJsonSchema } from './json-schema';
import { loadPolicy, parsePolicy } from './load-policy';

const manual = (name: string) => readFileSync(new URL(`../../../docs/${name}`, import.meta.url), 'utf8');
const EXAMPLE = /```yaml\n(.*?)```/s.exec(manual('policy.md'))![1]!;
const policyOf = (text: string) => parsePolicy(text, 'p.yaml');

const folder = mkdtempSync(join(tmpdir(), 'rackwarden-policy-'));
afterAll(() => rmSync(folder, { recursive: true }));
function saved(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test("the manual's example is read as it says", () => {
  const policy = policyOf(EXAMPLE);
  expect(policy).toMatchObject({
    minUid: null,
    minAgeMs: 30_000,
    scheduler: 'auto',
    exempt: { self: true, users: new Set(['backup']), executables: new Set(['/usr/bin/rsync']) },
    reservations: [
      { user: 'u2001', hosts: new Set(['gpu01', 'gpu02']), from: null, until: Date.UTC(2027, 0, 31, 18) },
    ],
    loginNodes: {
      hosts: new Set(['login1', 'login2']),
      cpuPercent: 400,
      memoryBytes: 16 * 1024 ** 3,
      forMs: 600_000,
    },
  });
  expect(policy.exempt.patterns[0]!.test('python3 /opt/mirror.py --all')).toBe(true);
});

test.each(['# nothing yet\n', '---\n', 'exempt:\n  users:\n  # - backup\nreservations:\n'])(
  '%j gives the defaults',
  (text) => {
    expect(policyOf(text)).toEqual(policyOf(''));
  },
);

test.each([
  ['exempt: {users: "a, b"}', 'exempt: {users: [a, b]}'],
  ['exempt: {commands: "/bin/a, /bin/b"}', 'exempt: {commands: [/bin/a, /bin/b]}'],
  ['exempt:\n  users: |\n    a\n    b\n', 'exempt: {users: [a, b]}'],
  ['cgroups: {users: /a/ /b/*}', 'cgroups: {users: [/a, /b/*]}'],
  ['computeNodes: n1; n2', 'computeNodes: [n1, n2]'],
  ['exempt: {users: [0123]}', 'exempt: {users: ["0123"]}'],
  ['exempt: {self: No}', 'exempt: {self: false}'],
  ['containers: Rogue\nscheduler: NONE', 'containers: rogue\nscheduler: none'],
  ['minUid: "500"', 'minUid: 500'],
  ['# ours\rminUid:\u00A0500\r', 'minUid: 500'],
  ['reservations: {user: [a, b]}', 'reservations: [{user: a}, {user: b}]'],
  [
    'reservations: [&r {user: a, hosts: n1}, {<<: *r, user: b}]',
    'reservations: [{user: a, hosts: n1}, {user: b, hosts: n1}]',
  ],
])('%j is %j', (typed, clean) => {
  const meaning = (text: string) => {
    const { exempt, reservations, ...rest } = policyOf(text);
    const bookings = reservations.map((reservation) => ({ ...reservation, item: 0 }));
    return { ...rest, ...exempt, bookings, commands: [], entries: [] };
  };
  expect(meaning(typed)).toEqual(meaning(clean));
  expect(meaning(typed)).not.toEqual(meaning(''));
});

test.each([
  ['minage: 3', ':1: unknown key "minage"; did you mean "minAge"?'],
  ['\nexempt:\n  user: [a]', ':3: exempt: unknown key "user"; did you mean "users"?'],
  ['exempt:\nusers: [a]', ':2: unknown key "users"; it belongs under "exempt"'],
  ['__proto__: {minAge: 0}', ':1: unknown key "__proto__"'],
  ['scheduler:\n  - kind: slurm\n    hots: a', ':3: scheduler: unknown key "hots"; did you mean "host"?'],
  ['reservations:\n  - user: a\n  - hosts: n1', ':3: reservations.user is missing'],
  [
    'reservations:\n  - user: a\n    until: 01/02/2027',
    ':3: reservations.until: in "01/02/2027" either number',
  ],
  [
    'reservations:\n  - {user: a, from: 2027-02-01, until: 2027-01-01}',
    ':2: reservations.until: the reservation ends before',
  ],
  ['reservations:\n  - {user: a, hosts: n[01-02]}', ':2: inside { } or [ ], a host list needs quotes'],
  ['\ncomputeNodes: "n[01-"', ':2: '],
  ['cgroups:\n  users: jobs', ":2: cgroups.users: expected a cgroup's path"],
  ['cgroups: {services: /}', ':1: cgroups.services: "/" would cover every process'],
  ['exempt:\n  commands:\n    - {command: tar, childs: true}', ':3: exempt.commands: '],
  ['```yaml\nminAge: 3\n```', ':1: remove the ``` lines'],
  ['minAge: soon', ':1: minAge: "soon" is not a duration'],
  ['minAge: 1\nminAge: 2', ':2: the key "minAge" is given twice'],
  ['containers: maybe', ':1: containers: expected one of unknown, exempt, rogue'],
  ['exempt:\n\tusers: a', ':2: YAML is indented with spaces'],
  ['exempt:\n  commands: ["/(?=a)/"]', ':2: exempt.commands: "/(?=a)/" is not a pattern in RE2'],
  ['minAge: 1\n---\nminAge: 2', ':2: the file is one YAML document'],
  ['exempt:\n  users: &a [*a]', ':2: *a is inside the value that it names'],
  ['n01\nn02', ':1: expected keys with values'],
  ['enforcement:\n  rules:\n    - action: reap\n      hosts:', ':4: enforcement.rules.hosts'],
])('%j is refused with its line', (text, message) => {
  expect(() => policyOf(text)).toThrow(`p.yaml${message}`);
});

describe('limits', () => {
  const laughs = Array.from(
    { length: 9 },
    (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
  );
  test.each([
    ['levels', `a: ${'['.repeat(100_000)}`],
    ['times', ['a0: &a0 [x]', ...laughs].join('\n')],
    ['aliases', `a: &a x\nb: [${'*a,'.repeat(101)}]`],
    ['hosts in all', `reservations:\n${'- {user: a, hosts: "n[1-1000]"}\n'.repeat(1000)}`],
    ['characters', `exempt: {commands: /${'a'.repeat(501)}/}`],
    ['steps', 'exempt: {commands: "/a{1000}b{1000}c{1000}/"}'],
  ])('on %s', (what, text) => {
    expect(() => policyOf(text)).toThrow(new RegExp(`limit of [\\d,]+ ${what}`));
  });

  test('on size', async () => {
    await expect(loadPolicy(saved('big.yaml', '#'.repeat(600_000)))).rejects.toThrow('limit of 512 KiB');
  });
});

describe('files', () => {
  test('a missing one is an error unless it is optional', async () => {
    const file = join(folder, 'absent.yaml');
    await expect(loadPolicy(file)).rejects.toThrow('no such file');
    expect(await loadPolicy(file, { optional: true })).toEqual(parsePolicy('', file));
  });

  test('a BOM and CRLF change nothing', async () => {
    const file = saved('windows.yaml', `\uFEFF${EXAMPLE.replaceAll('\n', '\r\n')}`);
    expect(await loadPolicy(file)).toEqual(parsePolicy(EXAMPLE, file));
  });
});

describe('DUCC', () => {
  const properties = saved(
    'ducc.properties',
    [
      '# the agent',
      'ducc.head = ${HEAD}',
      'ducc.agent.node.metrics.sys.gid.max: 600',
      'ducc.agent.rogue.process.user.exclusion.filter=backup, \\',
      '    mirror',
      'ducc.agent.rogue.process.exclusion.filter = "sshd:,-bash"',
    ].join('\r\n'),
  );

  test('its properties are a policy', async () => {
    expect(await loadPolicy(properties)).toMatchObject({
      minUid: 600,
      ducc: true,
      scheduler: [{ kind: 'ducc' }],
      schedulerUsers: new Set(['ducc']),
      exempt: { users: new Set(['backup', 'mirror']), executables: new Set(['sshd:', '-bash']) },
    });
    expect(parsePolicy('ducc.head=n01', 'site.conf').minUid).toBe(500);
  });

  test('a YAML policy adds to them, and its reservations become the source', async () => {
    const file = saved('with-ducc.yaml', 'ducc: ducc.properties\nexempt: {users: ops}\nreservations: []');
    expect(await loadPolicy(file)).toMatchObject({
      minUid: 600,
      scheduler: 'none',
      exempt: { users: new Set(['ops', 'backup', 'mirror']) },
      files: [file, properties],
    });
  });

  test('faults name their file and line', async () => {
    expect(() => parsePolicy('\nducc.agent.node.metrics.sys.gid.max=many', 'd.properties')).toThrow(
      /^d\.properties:2: .*expected a uid/,
    );
    expect(() => parsePolicy('log4j.level=INFO', 'd.properties')).toThrow(
      'no property in this file starts with "ducc."',
    );
    await expect(loadPolicy(saved('lost.yaml', '\nducc: lost.properties'))).rejects.toThrow(
      /lost\.yaml:2: ducc: .*no such file/,
    );
  });
});

describe('the JSON Schema', () => {
  const committed = JSON.parse(manual('policy.schema.json'));

  test('is current; `npm run reference` writes it', () => {
    expect(committed).toEqual(policyJsonSchema());
  });

  test('takes what the loader takes, and no unknown key', () => {
    const accepts = (text: string) => z.fromJSONSchema(committed).safeParse(parse(text)).success;
    expect([EXAMPLE, 'exempt: {users: backup}', 'minage: 3'].map(accepts)).toEqual([true, true, false]);
  });
});

test('a damaged file gives a policy or an InputError that names it', () => {
  const damage = fc.tuple(
    fc.nat(EXAMPLE.length),
    fc.nat(8),
    fc.oneof(
      fc.string({ maxLength: 4 }),
      fc.constantFrom('\n', ': ', '&a ', '*a', '<<: ', '!!binary ', '!!set ', '? ', '\\u', '\nducc.x='),
    ),
  );
  fc.assert(
    fc.property(
      fc.array(damage, { minLength: 1, maxLength: 3 }),
      fc.constantFrom('p.yaml', 'p.properties'),
      (edits, file) => {
        const text = edits.reduce(
          (whole, [at, cut, insert]) => whole.slice(0, at) + insert + whole.slice(at + cut),
          EXAMPLE,
        );
        try {
          expect(parsePolicy(text, file).files).toEqual([file]);
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
          expect((error as Error).message).toMatch(/^p\.\w+:/);
        }
      },
    ),
    { seed: 8, numRuns: 250 },
  );
});
