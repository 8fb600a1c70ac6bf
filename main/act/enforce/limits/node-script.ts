import type { LimitMeans } from '../../../../shared/contract/limits';
import { runScript } from '../../../node/transport/run-script';
import { buildScript } from '../../../node/transport/script';
import type { Connection } from '../../../node/transport/transport';
import body from './limit.sh?raw';

export const LIMIT_PURPOSE = 'limit';
export const RESOURCES = ['cpu', 'memory'] as const;
export type Resource = (typeof RESOURCES)[number];

/** After this long, a node no longer carries out steps that were decided on a reading. */
export const STEPS_LAST_SECONDS = 45;

export interface Setting {
  /** As systemd or the cgroup's file gives it. */
  value: string;
  /** What the drop-in of `set-property --runtime` says, if there is one. */
  pinned: string | null;
  /** What the unit's other files say. */
  filed: string;
  /** Changes when the node restarts, or the cgroup is made anew. */
  epoch: string;
}

/** One user's cgroup on one node. */
export interface Reading {
  uid: number;
  boot: string;
  uptime: number;
  means: LimitMeans;
  /** Why only renice is possible. */
  lacks: string | null;
  cgroup: string;
  /** A resource that cannot be capped there is absent. */
  settings: Partial<Record<Resource, Setting>>;
  /** Those who have a limit of their own on this user. */
  marks: string[];
  hasOomd: boolean;
  swapFreeBytes: number;
  /** Memory that only swap could take. */
  heldBytes: number;
  /** The steps were not carried out, as their reading was no longer true. */
  isOutdated: boolean;
  failures: { step: string; message: string }[];
}

export interface Subject {
  user: string;
  uid: number | null;
  /** Without systemd: the cgroup that is in use, or one that may be the user's own. */
  cgroup?: string | null | undefined;
  candidate?: string | null | undefined;
  /** Whether to ask sudo what it would allow, which is slow. */
  probes?: boolean;
}

const LACKS: Record<string, string> = {
  sudo: 'the login may not run `sudo -n systemctl set-property`',
  root: 'the node has no systemd, and the login is not root',
  cgroups: 'the node has no systemd, and no cgroup controller that can be written',
};

export const ownCgroupOf = (uid: number): string => `/rackwarden.slice/user-${uid}.slice`;

/** Null if the node has no such user. */
function parseReading(text: string): Reading | null {
  const lines = text.split('\n');
  if (lines.includes('nobody')) return null;
  const all = (key: string): string[] =>
    lines.filter((line) => line.startsWith(`${key} `)).map((line) => line.slice(key.length + 1).trim());
  const [[uid = ''], [boot = ''], [means]] = [all('uid'), all('boot'), all('means')];
  if (!lines.includes('end') || !/^\d+$/.test(uid)) throw new Error('its answer was cut short');
  const settingOf = (resource: Resource): [Resource, Setting][] => {
    const [value, pinned = null, filed = '', epoch = ''] = ['value', 'pinned', 'filed', 'epoch'].map(
      (key) => all(`${resource} ${key}`)[0],
    );
    return value ? [[resource, { value, pinned, filed, epoch: `${boot} ${epoch}` }]] : [];
  };
  return {
    uid: Number(uid),
    boot,
    uptime: Number(all('uptime')[0]),
    means: means === 'systemd' || means === 'cgroup' ? means : 'renice',
    lacks: LACKS[all('lacks')[0] ?? ''] ?? null,
    cgroup: all('cgroup')[0] ?? '',
    settings: Object.fromEntries(RESOURCES.flatMap(settingOf)),
    marks: all('mark'),
    hasOomd: lines.includes('oomd'),
    swapFreeBytes: 1024 * Number(all('swap')[0] ?? 0),
    heldBytes: all('held').reduce((sum, bytes) => sum + Number(bytes), 0),
    isOutdated: lines.includes('outdated'),
    failures: all('failed').map((line) => {
      const [step = '', ...words] = line.split(' ');
      return { step, message: words.join(' ').slice(0, 300) || `${step} failed` };
    }),
  };
}

async function run(connection: Connection, variables: Record<string, string>): Promise<Reading | null> {
  const blank = { user: '', uid: '', cgroup: '', candidate: '', probes: '', steps: '' };
  const script = buildScript(LIMIT_PURPOSE, { ...blank, ...variables }, body);
  const { code, stdout, stderr } = await runScript(connection, script, { timeoutMs: 60_000 });
  if (code !== 0) throw new Error(stderr.trim().slice(0, 200) || `the script ended with status ${code}`);
  return parseReading(stdout);
}

/** Changes nothing. Null if the node has no such user. */
export function readCgroup(connection: Connection, subject: Subject): Promise<Reading | null> {
  const { user, uid, cgroup, candidate, probes } = subject;
  return run(connection, {
    user,
    uid: String(uid ?? ''),
    cgroup: cgroup ?? '',
    candidate: candidate ?? '',
    probes: probes ? 'yes' : '',
  });
}

/** If it rejects, the steps may have been carried out or not. */
export async function changeCgroup(
  connection: Connection,
  from: Reading,
  steps: string[],
): Promise<Pick<Reading, 'isOutdated' | 'failures'>> {
  const reading = await run(connection, {
    uid: String(from.uid),
    cgroup: from.cgroup,
    steps: steps.join('\n'),
    boot: from.boot,
    deadline: String(from.uptime + STEPS_LAST_SECONDS),
    expected: Object.values(from.settings)
      .map(({ value }) => `${value};`)
      .join(''),
  });
  if (!reading) throw new Error('its answer was cut short');
  return reading;
}
