import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../../shared/errors';
import { parseHosts, readInventory } from './inventory';
import { fixture, fixturePath, folderWith, read } from './testing/files';

async function failureOf(text: string, others?: Record<string, string>) {
  const error: unknown = await read(text, others).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return (error as InputError).message.replace(/\/\S+\//g, '');
}

describe('a bad file gets its name, line and cause', () => {
  it.each([
    ['# none yet', 'inventory: no hosts in this host list'],
    ['n01\n\nn[05-02]', 'inventory:3: the range 05-02 runs backwards'],
    ['n01\nn02:ssh', 'inventory:2: "ssh" is not a port'],
    ['n01\nn02:70000', 'inventory:2: "70000" is not a port'],
    ['n01\n10.0.0.300', 'inventory:2: "10.0.0.300" is neither a host name nor an IP address'],
    ['n01\nn02&n03', 'inventory:2: "n02&n03" leaves no hosts'],
    ['n01 r1\nn02 r2', 'inventory:1: "r1" could be a host or a genders attribute'],
    ['n01 a=1, b=2\nn02 a=1', 'inventory:1: genders attributes are separated by commas'],
    ['n01,10.0.0.1\nn02,10.0.0.2', 'inventory:1: this looks like a table'],
    ['name,ip\nn01,10.0.0.1\nn01,10.0.0.2', 'inventory:3: n01 has two addresses'],
    ['name,port\nn01,"22', 'inventory:2: not valid CSV'],
    ['10.0.0.1 n01\n10.0.0.2 n02\nn03', 'inventory:3: "n03" is not an IP address followed by a name'],
    [
      '127.0.0.1 localhost\n192.0.2.1 head\nTODO n01\nTODO n02\nTODO n03',
      'inventory:3: "TODO n01" is not an IP',
    ],
    ['192.0.2.1 head\n192.0.2.2 n01\nn02\nn03\nn04', 'inventory:3: "n02" is not an IP address'],
    ['TODO n01\nTODO n02\n::1 localhost', 'inventory:1: "TODO n01" is not an IP address'],
    ['a:\n  x: n1\n  y: "@b:*"', 'inventory:3: the group @b:* is not in this file'],
    ['a:\n  x: n1\n  y: "@*"', 'inventory:3: the group @y contains itself'],
    ['NodeName=n[1-3] NodeAddr=10.0.0.[1-2]', 'inventory:1: 3 nodes but 2 addresses'],
    ['a: n1\nb: @c', 'inventory:2: the group @c is not in this file'],
    ['a: @b\nb: @a', 'inventory:2: the group @a contains itself'],
    ['[a]\nn1\n[b:children]\nc', 'inventory:4: the group "c" has no section'],
    ['[a]\nn1\n[a:children]\nb\n[b:children]\na', 'inventory:1: the group a contains itself'],
    ['[a]\nn1\n[a:vars]\nansible_port=x', 'inventory:4: "x" is not a port'],
    ['[a]\nn1 x="y', 'inventory:2: a quote is never closed'],
    ['[a]\nn1 ansible_host="{{ x | y }}"', 'inventory:2: only Ansible can work out the host of n1'],
    ['all:\n  hosts:\n    n1:\n  n2:', 'inventory:4: a group holds hosts, children and vars, not "n2"'],
    ['all:\n  hosts:\n    n1:\n   n2:', 'inventory:4: not valid YAML'],
    ['all: &a\n  children: *a', 'inventory:2: *a names no anchor'],
    ['plugin: constructed', 'inventory:1: this configures an Ansible plugin'],
    ['{\n"a": {"hosts": ["n1"],}\n}', 'inventory:2: not valid JSON'],
    ['n1\nimport gone', 'inventory:2: cannot import gone: no such file'],
  ])('%j', async (text, message) => expect(await failureOf(text)).toContain(message));

  it('names the imported file that is at fault', async () => {
    expect(await failureOf('import a', { a: 'n1\nimport inventory' })).toBe(
      'a:2: importing inventory makes a cycle',
    );
  });
});

describe('limits', () => {
  const levels = (count: number, line: (level: number) => string) =>
    Array.from({ length: count }, (_, level) => line(level)).join('\n');

  it.each([
    ['a range', 'n[1-999999999]', '100,000 hosts'],
    ['an Ansible range', '[a]\nn[1:999999999]', '100,000 hosts'],
    ['a Slurm range', 'NodeName=a[1-9999]b[1-9999]', '100,000 hosts'],
    ['hosts over many lines', 'a[1-60000]\nb[1-60000]', '100,000 hosts'],
    ['repeats', `all: n[1-50000]\nmore: ${'@all '.repeat(50)}`, '2,000,000 mentions'],
    ['lines', '\n'.repeat(1_000_001), '1,000,000 lines'],
    ['one line', 'n1,'.repeat(700_000), '2,000,000 characters on a line'],
    ['size', '#'.repeat(17 * 1024 * 1024), '16 MiB'],
    ['YAML nesting', `---\nall: ${'['.repeat(100_000)}`, '64 levels of nesting'],
    ['JSON nesting', `{"a":${'['.repeat(9999)}${']'.repeat(9999)}}`, '64 levels of nesting'],
    [
      'YAML aliases',
      `---\na0: &a0 x\n${levels(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`,
      'aliases',
    ],
    ['nested groups', `${levels(99, (n) => `g${n}: @g${n + 1}`)}\ng99: n1`, '64 nested groups'],
  ])('refuses too much: %s', async (_, text, limit) => expect(await failureOf(text)).toContain(limit));

  it('refuses a chain of imports that is too deep', async () => {
    const chain = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`f${n}`, `import f${n + 1}`]));
    expect(await failureOf('import f0', chain)).toContain('16 nested imports');
  });
});

describe('a host can become neither an option nor a command', () => {
  const UNSAFE = ['-oProxyCommand=x', '-v', 'a;b', '$(id)', '`id`', 'a|b', 'a>b', 'a%h', 'a\u001b[2J', "a'b"];

  it.each(UNSAFE)('%j is refused as a name, an address and a user', async (word) => {
    const text = JSON.stringify(word);
    for (const inventory of [
      `n1\n${word}`,
      `n1\n${word}@n2`,
      `name,address\nn1,${word}`,
      `name,user\nn1,${word}`,
      `NodeName=n1 NodeAddr=${word}`,
      `gpu: ${word}`,
      `{"gpu": {"hosts": [${text}]}}`,
      `all:\n  hosts:\n    n1: {ansible_host: ${text}}`,
      `all:\n  hosts:\n    n1: {ansible_user: ${text}}`,
    ])
      expect(await failureOf(inventory)).toMatch(/is not a (host|user) name|bracket/);
    expect(() => parseHosts(word)).toThrow(InputError);
  });

  it('holds for any damage to any format, which throws nothing but an InputError', async () => {
    const file = join(folderWith({}), 'inventory');
    const samples = [...readdirSync(fixturePath('.')).map(fixture), '{"a": {"hosts": ["n1"]}, "_meta": {}}'];
    const insertion = fc.string({
      unit: fc.constantFrom(...'[]{}:,;=-@!&*"\'\\$% \t\n1a'.split('')),
      maxLength: 4,
    });
    const edits = fc.array(fc.tuple(fc.nat(700), fc.nat(6), insertion), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(fc.constantFrom(...samples), edits, async (sample, changes) => {
      const damage = (text: string, [place, cut, added]: [number, number, string]) =>
        text.slice(0, place % sample.length) + added + text.slice((place % sample.length) + cut);
      writeFileSync(file, changes.reduce(damage, sample));
      const result = await readInventory(file).catch((error: unknown) => error as Error);
      if (result instanceof Error) return result instanceof InputError && result.message.startsWith(file);
      const words = result.hosts.flatMap(({ name, address, user }) => [name, address, user ?? 'none']);
      return words.every((word) => /^[\w:][\w.:@+%\\-]*$/.test(word));
    });
    await fc.assert(property, { seed: 1, numRuns: 600 });
  });
});
