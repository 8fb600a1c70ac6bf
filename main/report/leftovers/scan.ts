import type { LeftoverItem } from '../../../shared/contract/leftovers';
import { runScript } from '../../node/transport/run-script';
import { buildScript } from '../../node/transport/script';
import type { Connection } from '../../node/transport/transport';
import body from './scan.sh?raw';
import totals from './totals.awk?raw';

export const LEFTOVERS_PURPOSE = 'leftovers';

/** Of each of the script's six steps, and for each folder. */
const LIMITS = { seconds: 5, most_entries: 5000, most_files: 50_000 };
const TIMEOUT_MS = 40_000;
const MAX_BYTES = 8 * 1024 * 1024;

type Kind = LeftoverItem['kind'];

export interface ScannedItem extends LeftoverItem {
  uid: number;
  /** The name with one character for each byte, since a file's name need not be UTF-8. */
  rawName: string;
}

/** What one node holds, of every owner. */
export interface Scan {
  items: ScannedItem[];
  /** Null: the uid has no name. Absent: the look-up did not answer. */
  userNames: Map<number, string | null>;
  /** Ids and names. */
  groups: Map<number, string[]>;
  /** The kinds of which there may be more than `items`. */
  incomplete: Set<Kind>;
  gaps: string[];
}

export function scanScript(withGroups: boolean, limits: Partial<typeof LIMITS> = {}): string {
  const numbers = Object.entries({ ...LIMITS, ...limits }).map(([name, value]) => [name, String(value)]);
  const variables = {
    ...(Object.fromEntries(numbers) as Record<string, string>),
    groups: withGroups ? 'yes' : '',
    totals,
  };
  return buildScript(LEFTOVERS_PURPOSE, variables, body);
}

function parseItem(line: string, folders: ReadonlyMap<string, string>): ScannedItem[] {
  const match =
    /^item (shm|tmp|segment) (\d+) (\d+) (-?\d+) ([01]) ([01]) ((?:[\w.-]|\\[0-3][0-7]{2})+)$/.exec(line);
  if (!match) return [];
  const [, kind = '', uid, bytes, changed, measured, inUse, spelled = ''] = match;
  const entry = spelled.replaceAll(/\\(\d{3})/g, (_, octal: string) =>
    String.fromCharCode(Number.parseInt(octal, 8)),
  );
  const folder = folders.get(kind);
  // Whatever a node says, a command names only entries directly in the folder.
  if (kind === 'segment' ? !/^\d+$/.test(entry) : folder === undefined || /[/\0]|^\.\.?$/.test(entry))
    return [];
  const rawName = kind === 'segment' ? entry : `${folder}/${entry}`;
  return [
    {
      kind: kind as Kind,
      name: Buffer.from(rawName, 'latin1').toString(),
      rawName,
      uid: Number(uid),
      bytes: Number(bytes),
      measured: measured === '1',
      changedAt: 1000 * Number(changed),
      inUse: inUse === '1',
    },
  ];
}

/** Reads what scan.sh prints. */
export function parseScan(text: string): Scan {
  const lines = text.split('\n');
  const pairs = (pattern: RegExp): [string, string][] =>
    lines.flatMap((line) => {
      const [, key, value = ''] = pattern.exec(line) ?? [];
      return key === undefined ? [] : [[key, value]];
    });
  const said = new Set(lines.map((line) => line.trimEnd()));
  const folders = new Map(pairs(/^folder (shm|tmp) (\/[ -~]+)$/));
  const remote = new Map(pairs(/^remote (shm|tmp) (.*)$/));
  const gapOf = (kind: Kind, title: string): string | null => {
    if (remote.has(kind))
      return `${title} is not on a local file system (${remote.get(kind)}), and is not read`;
    if (!said.has(`listed ${kind}`) || said.has(`cut ${kind}`) || (kind !== 'segment' && !folders.has(kind)))
      return `${title} could not be listed whole`;
    if (kind !== 'segment' && !said.has(`walked ${kind}`))
      return `${title} has more files than are read at one time`;
    return said.has(`holds-mount ${kind}`) ? `folders of ${title} that hold a mount are not read` : null;
  };
  const titles: [Kind, string][] = [
    ['shm', '/dev/shm'],
    ['tmp', '/tmp'],
    ['segment', 'System V shared memory'],
  ];
  const gaps = titles.flatMap(([kind, title]) => {
    const gap = gapOf(kind, title);
    return gap === null ? [] : [{ kind, gap }];
  });
  // One may be a link to the other.
  if (folders.get('shm') === folders.get('tmp')) folders.delete('tmp');
  return {
    items: lines.flatMap((line) => parseItem(line, folders)),
    userNames: new Map(pairs(/^owner (\d+) (.*)$/).map(([uid, name]) => [Number(uid), name || null])),
    groups: new Map(pairs(/^groups (\d+) (\d.*)$/).map(([uid, names]) => [Number(uid), names.split(' ')])),
    incomplete: new Set(gaps.map(({ kind }) => kind)),
    gaps: gaps.map(({ gap }) => gap),
  };
}

export async function scanNode(connection: Connection, script: string): Promise<Scan> {
  const { code, stdout, stderr } = await runScript(connection, script, {
    timeoutMs: TIMEOUT_MS,
    maxBytes: MAX_BYTES,
  });
  if (code !== 0) throw new Error(stderr.trim().slice(0, 200) || `the script ended with status ${code}`);
  return parseScan(stdout);
}
