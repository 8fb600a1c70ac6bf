import { generatePath, matchPath, type Path } from 'react-router';

export const SCREEN_IDS = [
  'overview',
  'rogues',
  'nodes',
  'dashboard',
  'jobs',
  'users',
  'leftovers',
  'search',
  'history',
  'policy',
  'enforcement',
  'notices',
  'limits',
  'audit',
  'doctor',
  'own',
] as const;

export type ScreenId = (typeof SCREEN_IDS)[number];

/** All that an address holds. */
export interface Place {
  /** Where several are open, the cluster on show; undefined for all of them. */
  cluster?: string;
  /** One of `SCREEN_IDS`, unless the address was mistyped. */
  screen: string;
  /** What the screen is opened on: a node's name, a job's id, a user. */
  subject: string | null;
  /** The selected row, by identity, so that it survives sorting and going back. */
  selection: string | null;
  /** The screen's filter, order, tab and the like, where they are not the usual ones. */
  choices: Readonly<Record<string, string>>;
  /** The moment on show, in wall-clock milliseconds; null is now. */
  cursor: number | null;
  /** How far back the charts reach. */
  rangeMs: number;
}

export const START: Place = {
  screen: 'overview',
  subject: null,
  selection: null,
  choices: {},
  cursor: null,
  rangeMs: 15 * 60_000,
};

const ONE_CLUSTER = '/:screen?/:subject?';
const OF_SEVERAL = `/clusters/:cluster${ONE_CLUSTER}`;
const LONGEST_RANGE_MS = 366 * 86_400_000;

export function addressOf({ cluster, screen, subject, selection, choices, cursor, rangeMs }: Place): string {
  const search = new URLSearchParams({
    ...choices,
    ...(selection !== null && { row: selection }),
    ...(cursor !== null && { at: new Date(cursor).toISOString() }),
    ...(rangeMs !== START.rangeMs && { range: `${rangeMs / 60_000}m` }),
  }).toString();
  const pattern: string = cluster === undefined ? ONE_CLUSTER : OF_SEVERAL;
  return `${generatePath(pattern, { cluster, screen, subject: subject ?? undefined })}${search && `?${search}`}`;
}

function decoded(part: string | undefined): string | undefined {
  return (
    part &&
    (new URLSearchParams(`part=${part.replaceAll('+', '%2B').replaceAll('&', '%26')}`).get('part') ?? part)
  );
}

/** What cannot be read takes its usual value. */
export function placeAt({ pathname = '/', search }: Partial<Path>): Place {
  const params = (matchPath<string>(OF_SEVERAL, pathname) ?? matchPath<string>(ONE_CLUSTER, pathname))
    ?.params;
  const { row = null, at = '', range = '', ...choices } = Object.fromEntries(new URLSearchParams(search));
  const rangeMs = Number.parseInt(range) * 60_000;
  return {
    cluster: decoded(params?.cluster),
    screen: params ? (params.screen?.toLowerCase() ?? START.screen) : pathname.slice(1),
    subject: decoded(params?.subject) ?? null,
    selection: row,
    choices,
    cursor: Date.parse(at) > 0 ? Date.parse(at) : null,
    rangeMs: rangeMs > 0 && rangeMs <= LONGEST_RANGE_MS ? rangeMs : START.rangeMs,
  };
}
