import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/**
 * The subfolders of each folder, from the top. Each may import only from the lines below its own. Subfolders that
 * are not listed may not import from one another at all.
 */
const FLOORS = {
  main: [
    'engine',
    'simulator',
    'act report',
    'cluster',
    'fleet',
    'rules',
    'schedulers',
    'node',
    'config',
    'base',
  ],
  'main/engine': ['clusters', 'features', 'attach threads'],
  'main/act': ['epilog notify', 'enforce', 'reap', 'audit outbox'],
  'main/report': ['history doctor leftovers', 'views'],
  'main/fleet': ['coordinator', 'shard', 'watch search', 'trees'],
  'main/node': ['model', 'parse containers', 'collect', 'transport'],
  'main/node/transport': ['clush', 'ssh2 openssh', 'login', 'trust', 'config'],
  'main/config': ['site', 'policy', 'inventory'],
  'main/base': ['sqlite files'],
  renderer: ['shell', 'features', 'ui', 'client', 'state'],
  'renderer/features': [
    'clusters policy-screen',
    'audit doctor enforcement first-run inbox leftovers nodes notices overview own prompts search users',
    'jobs limits',
    'processes dashboard',
    'policy history',
    'reap',
  ],
};

const foldersOf = (file) => relative(ROOT, dirname(file)).split(sep);
const floorOf = (parent, folder) =>
  FLOORS[parent]?.findIndex((floor) => floor.split(' ').includes(folder)) ?? -1;

/** Null if the import is allowed. */
export function objectionTo(file, specifier) {
  if (!specifier.startsWith('.')) return null;
  const target = resolve(dirname(file), specifier);
  const index = join(target, 'index.ts');
  const [from, to] = [foldersOf(file), foldersOf(existsSync(index) ? index : target)];
  const depth = from.findIndex((folder, at) => folder !== to[at]);
  if (depth < 1 || to[depth] === undefined) return null;
  const parent = from.slice(0, depth).join('/');
  const [own, other] = [floorOf(parent, from[depth]), floorOf(parent, to[depth])];
  if (own >= 0 && own < other) return null;
  const advice = own < 0 || other < 0 ? 'Give both a floor' : 'Move what they share down; the order is';
  return `${parent}/${from[depth]} may not import from ${parent}/${to[depth]}. ${advice} in scripts/lint/floors.js.`;
}

const floors = {
  create(context) {
    const check = ({ source }) => {
      const message = typeof source?.value === 'string' && objectionTo(context.filename, source.value);
      if (message) context.report({ node: source, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
      TSImportType: check,
    };
  },
};

export default { meta: { name: 'layout' }, rules: { floors } };
