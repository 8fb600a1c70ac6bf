import { USERS } from './accounts';
import type { Machine } from './machine';
import type { StandIn } from './script-run';

type Property = 'cpu' | 'memory';

/** A user's slice under systemd. Amounts are percent of a core and bytes, and Infinity is no cap. */
export interface Slice {
  /** What the site's own files say, what is in force, and what a runtime drop-in says. */
  filed: Record<Property, number>;
  value: Record<Property, number>;
  pinned: Partial<Record<Property, number>>;
  marks: Set<string>;
}

const slices = new WeakMap<Machine, Map<number, Slice>>();

export function sliceOf(machine: Machine, uid: number): Slice {
  const all = slices.get(machine) ?? new Map<number, Slice>();
  const none = { cpu: Infinity, memory: Infinity };
  const slice = all.get(uid) ?? { filed: { ...none }, value: { ...none }, pinned: {}, marks: new Set() };
  slices.set(machine, all.set(uid, slice));
  return slice;
}

function written(property: Property, amount: number): string {
  if (amount === Infinity) return property === 'cpu' ? '' : 'infinity';
  return property === 'cpu' ? `${amount.toFixed(2)}%` : String(amount);
}

function shown(property: Property, amount: number): string {
  if (amount === Infinity) return 'infinity';
  return property === 'cpu' ? `${amount * 10}ms` : String(amount);
}

/** Answers as main/act/enforce/limits/limit.sh does on a node with systemd, cgroup v2 and plenty of swap. */
export const limits: StandIn = ({ cluster, plan, variables, print }) => {
  const { machine } = cluster.node(plan);
  const uid = Number(variables.uid || USERS.find(({ name }) => name === variables.user)?.uid);
  if (Number.isNaN(uid)) {
    print(['nobody']);
    return 0;
  }
  const slice = sliceOf(machine, uid);
  const properties = ['cpu', 'memory'] as const;
  const values = (): string[] => properties.map((property) => shown(property, slice.value[property]));
  const steps = variables.steps ? variables.steps.split('\n') : [];
  const isOutdated =
    steps.length > 0 &&
    (variables.boot !== machine.bootId || variables.expected !== `${values().join(';')};`);
  for (const [step, subject = '', value = ''] of isOutdated ? [] : steps.map((line) => line.split(' '))) {
    const property = subject === 'cpu' ? 'cpu' : 'memory';
    if (step === 'set') slice.value[property] = slice.pinned[property] = Number.parseFloat(value) || Infinity;
    if (step === 'unpin') slice.pinned[property] = undefined;
    if (step === 'mark') slice.marks.add(subject);
    if (step === 'unmark') slice.marks.delete(subject);
  }
  if (steps.length > 0) machine.quotas.set(`/user.slice/user-${uid}.slice`, slice.value.cpu / 100);
  print([
    ...(isOutdated ? ['outdated'] : []),
    `uid ${uid}`,
    `boot ${machine.bootId}`,
    `uptime ${Math.floor(machine.uptimeSeconds)}`,
    'means systemd',
    `cgroup /user.slice/user-${uid}.slice`,
    ...properties.flatMap((property, index) => {
      const pinned = slice.pinned[property];
      return [
        `${property} value ${values()[index]}`,
        `${property} filed ${written(property, slice.filed[property])}`,
        ...(pinned === undefined ? [] : [`${property} pinned ${written(property, pinned)}`]),
      ];
    }),
    ...[...slice.marks].map((mark) => `mark ${mark}`),
    `swap ${2 ** 30}`,
    'end',
  ]);
  return 0;
};
