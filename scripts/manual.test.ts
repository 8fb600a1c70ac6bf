import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePolicy } from '../main/config/policy/load-policy';
import { referencePage } from './reference-page';

const root = join(import.meta.dirname, '..');
const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page: string) => readFileSync(join(root, page), 'utf8');

test('the reference is current; `npm run reference` writes it', () => {
  const unpadded = (text: string) =>
    text.replaceAll(/ +/g, ' ').replaceAll(/-{3,}/g, '---').replaceAll('\\', '');
  expect(unpadded(read('docs/reference.md'))).toBe(unpadded(referencePage()));
});

test('every link leads somewhere, and the README leads to every page', () => {
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(pages.slice(1).filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test('every policy in the manual loads', () => {
  const blocks = pages.flatMap((page) =>
    [...read(page).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => ({ page, text: text! })),
  );
  const policies = blocks.filter(({ text }) => !/^(?:clusters|access):/m.test(text));
  expect(policies.length).toBeGreaterThan(5);
  for (const { page, text } of policies) expect(() => parsePolicy(text, 'policy.yaml'), page).not.toThrow();
});
