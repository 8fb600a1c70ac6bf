import type { FactKey } from '../collect/protocol';
import { type Mount, parseMount } from './mountinfo';
import { parseNumber } from './numbers';

export interface NodeFacts {
  /** A `ps` node (macOS) has no /proc: no cgroups, and no start ticks exact enough to signal by. */
  source: 'proc' | 'ps';
  hostname: string;
  bootId: string;
  loginUid: number;
  /** UID_MIN from login.defs. */
  minUid: number | null;
  subordinateUids: readonly { owner: string; first: number; count: number }[];
  /** Which of the commands that reveal a scheduler or a GPU are on the PATH. */
  tools: readonly string[];
  partlyVisible: string | null;
}

export interface CollectorFacts extends NodeFacts {
  collectorPid: number;
  ticksPerSecond: number;
  pageBytes: number;
  cores: number | null;
  mounts: Mount[];
}

// What Linux reports to user space on every current architecture; only nodes without getconf need it.
const USER_HZ = 100;

/** The collector's `i` lines. Throws if one is missing without which no figure or identity can be trusted. */
export function parseFacts(lines: readonly string[]): CollectorFacts {
  const all = (key: FactKey): string[] =>
    lines.filter((line) => line.startsWith(`${key} `)).map((line) => line.slice(key.length + 1));
  const number = (key: FactKey): number | null => parseNumber(all(key)[0]);

  const source = all('source')[0] === 'ps' ? 'ps' : 'proc';
  // Start times from ps are dates, so they tell boots apart by themselves.
  const bootId = all('boot')[0] || (source === 'ps' ? 'unknown' : '');
  const pageBytes = source === 'ps' ? 1 : number('page');
  const [loginUid, collectorPid] = [number('uid'), number('pid')];
  if (!/^[\w-]{1,64}$/.test(bootId) || !pageBytes || loginUid === null || collectorPid === null) {
    throw new Error('the node did not give its boot id, page size and login account');
  }
  return {
    source,
    bootId,
    pageBytes,
    loginUid,
    collectorPid,
    hostname: all('hostname')[0] ?? '',
    ticksPerSecond: number('ticks') || USER_HZ,
    cores: number('cores'),
    minUid: number('uidmin'),
    tools: all('tool'),
    mounts: all('mount').flatMap((line) => parseMount(line) ?? []),
    subordinateUids: all('subuid').flatMap((line) => {
      const [, owner, first, count] = /^([^:#]+):(\d+):(\d+)\s*$/.exec(line) ?? [];
      return owner === undefined ? [] : { owner, first: Number(first), count: Number(count) };
    }),
    partlyVisible: null,
  };
}
