import type { Caps } from '../../../../shared/contract/limits';
import { formatBytes, formatPercent } from '../../../../shared/format';
import { parseDuration } from '../../../config/policy/quantities';
import type { Reading, Resource, Setting } from './node-script';

const MIB = 2 ** 20;
const DEFAULT_PERIOD = 100_000;
/** What a user keeps beyond the memory that cannot be taken from them, so that their shell still answers. */
const HEADROOM = { share: 1.1, bytes: 32 * MIB };

export const CAP_OF = { cpu: 'cpuPercent', memory: 'memoryBytes' } as const satisfies Record<
  Resource,
  keyof Caps
>;
export const NOUN_OF = { cpu: 'CPU', memory: 'memory' };

/** One resource that has been changed, or may have been. It is stored before the change. */
export interface Hold {
  before: Setting;
  /** The cap that was asked for, and every amount that may have been written since `before`. */
  asked: number;
  written: number[];
}

export interface Decision {
  steps: string[];
  /** What to store before the steps, and once they are done. */
  during: Hold | undefined;
  after: Hold | undefined;
  /** Someone else has changed it, so it is no longer ours to set or restore. */
  superseded: boolean;
  /** How the result differs from what was asked. */
  note: string | null;
}

/** Percent of a core, or bytes. Infinity is no cap. */
export function amountOf(resource: Resource, value: string): number {
  if (/^(max|infinity|-1|$)/.test(value)) return Infinity;
  if (resource === 'memory') return Number(value);
  const [, quota, period] = /^(\d+) (\d+)$/.exec(value) ?? [];
  if (quota !== undefined) return (100 * Number(quota)) / Number(period);
  return value.endsWith('%') ? Number.parseFloat(value) : parseDuration(value) / 10;
}

export function describeAmount(resource: Resource, amount: number): string {
  if (amount === Infinity) return 'none';
  return resource === 'cpu' ? formatPercent(amount) : formatBytes(amount);
}

const isSame = (a: number, b: number): boolean => a === b || Math.abs(a - b) < 0.005;

function spelled(resource: Resource, amount: number, { means }: Reading, { value }: Setting): string {
  if (resource === 'memory') return amount === Infinity ? 'infinity' : String(amount);
  if (means === 'systemd') return amount === Infinity ? '' : `${Number(amount.toFixed(2))}%`;
  const period = Number(value.split(' ')[1] ?? DEFAULT_PERIOD);
  return `${Math.round((amount * period) / 100)} ${period}`;
}

/** Why a resource cannot be capped there, or null. */
export function obstacleTo(resource: Resource, { settings, hasOomd }: Reading): string | null {
  if (resource === 'memory' && hasOomd)
    return 'memory is not capped, since systemd-oomd runs there and may kill what is slowed down';
  if (settings[resource]) return null;
  return resource === 'memory'
    ? 'memory is not capped: that needs the memory controller of cgroup v2, as a cap under v1 brings the OOM killer'
    : "CPU is not capped: the user's cgroup has no cpu controller, or does not exist now";
}

/** What to write for a cap. Memory that can go nowhere is never demanded back, as that would freeze its owner. */
function amountFor(resource: Resource, cap: number, { heldBytes, swapFreeBytes }: Reading): number {
  if (resource === 'cpu') return Math.round(cap);
  const stuck = heldBytes - swapFreeBytes;
  const least = stuck > cap ? Math.max(stuck * HEADROOM.share, stuck + HEADROOM.bytes) : cap;
  return Math.round(least / MIB) * MIB;
}

function restoring(resource: Resource, { before }: Hold, reading: Reading, now: Setting): string[] {
  if (reading.means !== 'systemd') return [`set ${resource} ${before.value}`];
  // Our drop-in has hidden what the site wrote to its own files meanwhile.
  const isRefiled =
    before.pinned === null && now.filed !== before.filed && /^([\d.]*[KMGT%]?|infinity)$/.test(now.filed);
  const value = isRefiled
    ? now.filed || spelled(resource, Infinity, reading, now)
    : spelled(resource, amountOf(resource, before.value), reading, now);
  // Left in place, the drop-in would hide the site's later changes until the next boot.
  return [`set ${resource} ${value}`, ...(before.pinned === null ? [`unpin ${resource}`] : [])];
}

/** What brings one resource from the node's reading to the cap, or with no cap back to the site's value. Pure. */
export function decide(
  resource: Resource,
  reading: Reading,
  stored: Hold | undefined,
  wanted: number | null,
): Decision {
  const obstacle = wanted === null ? null : obstacleTo(resource, reading);
  const nothing = { steps: [], during: undefined, after: undefined, superseded: false, note: obstacle };
  const now = reading.settings[resource];
  if (!now) return nothing;
  const wasWritten = (value: string | null): boolean =>
    value !== null && stored?.written.some((amount) => isSame(amount, amountOf(resource, value))) === true;
  const [isOurs, isOurPin] = [wasWritten(now.value), wasWritten(now.pinned)];
  const isNew = stored?.before.epoch !== now.epoch;
  // After a restart, or in a new cgroup, the site's values are read anew.
  const hold = isNew && !(reading.means === 'systemd' ? isOurPin : isOurs) ? undefined : stored;
  const site = amountOf(resource, (hold?.before ?? now).value);
  // The site's own value comes back by itself, through a login script or a reload; any other is someone's decision.
  if (hold && !isOurs && !isSame(site, amountOf(resource, now.value))) {
    const theirs = describeAmount(resource, amountOf(resource, now.value));
    const note = `someone has set ${NOUN_OF[resource]} to ${theirs} since, which is left alone`;
    return { ...nothing, steps: isOurPin ? [`unpin ${resource}`] : [], during: hold, superseded: true, note };
  }

  const cap = obstacle === null ? wanted : null;
  const standing = isOurs && hold?.asked === cap ? hold?.written.at(-1) : undefined;
  const amount = cap === null ? Infinity : (standing ?? amountFor(resource, cap, reading));
  if (cap === null || amount >= site) {
    const steps = hold && (isOurs || isOurPin) ? restoring(resource, hold, reading, now) : [];
    const note = `the site's own ${NOUN_OF[resource]} cap of ${describeAmount(resource, site)} is stricter, and stays`;
    // A restore that was cut short after its first step leaves the site's value in our drop-in.
    const isHalfDone = hold?.before.pinned === null && now.pinned !== null && hold.asked === 0;
    return {
      ...nothing,
      steps: steps.length === 0 && isHalfDone ? [`unpin ${resource}`] : steps,
      during: hold && { ...hold, asked: 0 },
      note: cap === null ? obstacle : note,
    };
  }
  const before = hold?.before ?? now;
  const isSet = isSame(amount, amountOf(resource, now.value));
  return {
    steps: isSet ? [] : [`set ${resource} ${spelled(resource, amount, reading, now)}`],
    during: {
      before,
      asked: cap,
      written: [...(hold?.written ?? []).filter((each) => each !== amount), amount],
    },
    after: { before, asked: cap, written: [amount] },
    superseded: false,
    note:
      resource === 'memory' && amount > cap + MIB
        ? `memory is capped at ${formatBytes(amount)}, just above what the user holds, since there is no swap to move it to`
        : null,
  };
}
