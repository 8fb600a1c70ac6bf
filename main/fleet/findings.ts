import { type Finding, STALLED_PERCENT } from '../../shared/finding';
import { formatBytes, formatDuration, plural } from '../../shared/format';
import { groupBy } from '../../shared/group-by';
import type { Judgement } from '../../shared/verdict';
import type { NodeModel } from '../node/model/node-model';
import { RECENT_SECONDS } from '../node/model/node-usage';
import type { Process } from '../node/model/snapshot';
import { listNames, Parties } from './parties';
import { stallFindings } from './stall-findings';

const FULL_PERCENT = 95;
const MOST_OF_A_KIND = 4;
/** By then the containers' files have been read, and there are rates. */
const SETTLED_FRAME = 4;

/** What a kernel function's name says that its caller waits for. */
const WAITS: [RegExp, string][] = [
  [/ptlrpc|ldlm|^(?:cl|osc|mdc|ll)_/, 'Lustre'],
  [/rpc_|nfs/, 'an NFS server'],
  [/^cxi|gpfs/, 'GPFS'],
  [/ceph/, 'Ceph'],
  [/fuse|request_wait_answer/, 'a FUSE file system'],
  [/refrigerator/, 'a frozen cgroup'],
  [/percpu_rwsem|sb_start_write/, 'a lock, as of a frozen file system'],
  [/^(?:nv|os_acquire|uvm|amdgpu)/, 'the GPU driver'],
  [
    /io_schedule|folio_wait|wait_on_(?:page|buffer)|lock_page|jbd2|xlog|blk_|bio_|rq_qos|dirty_pages|wb_wait/,
    'a disk or a file server',
  ],
  [/rwsem|mutex/, 'a lock in the kernel'],
];

function describeWait(place: string | null | undefined, { facts }: NodeModel): string {
  if (place === undefined) return 'on what is not known yet';
  if (place === null)
    return `on what is not known${facts.loginUid === 0 ? '' : ', since only root may read that'}`;
  const meaning = WAITS.find(([pattern]) => pattern.test(place))?.[1];
  return meaning ? `the wait is for ${meaning} (${place})` : `the wait is in ${place}`;
}

function stuckFindings(model: NodeModel, parties: () => Parties): Finding[] {
  const { waits } = model.containerTable.answers;
  const stuck = [...(model.usageMeter.stuck.found ?? [])].filter(
    ([process]) => process.state === 'D' && model.processes.get(process.pid) === process,
  );
  // Past the look-up's limit, the rest are not asked about.
  const placeOf = ([process]: [Process, number]): string | null | undefined => waits.get(process);
  return [...groupBy(stuck, placeOf)].flatMap(([place, entries]): Finding[] => {
    const seconds = new Map(entries);
    const shares = parties().shares(() => 1, seconds.keys());
    const count = shares.reduce((sum, { amount }) => sum + amount, 0);
    if (count === 0) return [];
    const sufferers = shares.map(({ party }) => party);
    const longest = formatDuration(entries.reduce((most, [, each]) => Math.max(most, each), 0));
    const text = `${plural(count, 'process')} of ${listNames(sufferers)} ${count === 1 ? 'has' : 'have'} been stuck in the kernel for ${longest} or more; ${describeWait(place, model)}`;
    return [
      {
        kind: 'stuck',
        text,
        culprits: [],
        sufferers,
        ...(place === undefined && waits.size === 0 && { pending: true }),
      },
    ];
  });
}

function oomFindings(model: NodeModel, parties: () => Parties): Finding[] {
  const findings = model.containerTable.measured.flatMap((container): Finding[] => {
    const { identity, members, ooms } = container;
    const kills = container.figure('oomKills') ?? 0;
    // A service's count may be months old.
    if (kills === 0 || (identity.job === null && model.uptimeSeconds - ooms.roseAt > RECENT_SECONDS))
      return [];
    const limit = container.figure('memoryLimitBytes');
    const text = `the kernel has killed ${plural(kills, 'process')} of ${identity.name} for lack of memory${limit === null ? '' : `; its limit is ${formatBytes(limit)}`}`;
    const sufferers = parties()
      .shares(({ rssBytes }) => rssBytes, members)
      .slice(0, 1)
      .map(({ party }) => party);
    return [{ kind: 'oom', text, culprits: [], sufferers }];
  });
  const unplaced = model.usageMeter.recentOomKills
    .filter(({ at }) => !model.containerTable.measured.some(({ ooms }) => ooms.roseAt >= at))
    .reduce((sum, { count }) => sum + count, 0);
  if (unplaced === 0) return findings;
  const text = `the kernel killed ${plural(unplaced, 'process')} for lack of memory in the last ${RECENT_SECONDS / 60} minutes; its log says whose`;
  return [...findings, { kind: 'oom', text, culprits: [], sufferers: [] }];
}

function fullFindings({ containerTable }: NodeModel): Finding[] {
  return (containerTable.answers.fileSystems ?? [])
    .filter(({ usedPercent, inodePercent }) => Math.max(usedPercent, inodePercent) >= FULL_PERCENT)
    .map(({ point, usedPercent, inodePercent, freeBytes }) => ({
      kind: 'full',
      text:
        usedPercent >= FULL_PERCENT
          ? `${point} is ${Math.floor(usedPercent)}% full, with ${formatBytes(freeBytes)} left`
          : `${point} has used ${Math.floor(inodePercent)}% of its inodes, so it will take few more files`,
      culprits: [],
      sufferers: [],
    }));
}

/** Why a node is slow. What one party does to another comes first. */
export function findingsOf(model: NodeModel, judgements: ReadonlyMap<Process, Judgement>): Finding[] {
  let grouped: Parties | undefined;
  const parties = (): Parties => (grouped ??= new Parties(model, judgements));
  const harmsOthers = ({ culprits, sufferers }: Finding): boolean =>
    culprits.length > 0 && culprits[0] !== sufferers[0];
  return [
    // Swapping also shows as waiting for I/O.
    ...(['memory', 'cpu', 'io'] as const).map((resource) => stallFindings(resource, model, parties)),
    stuckFindings(model, parties),
    fullFindings(model),
    oomFindings(model, parties),
  ]
    .flatMap((ofAKind) => ofAKind.slice(0, MOST_OF_A_KIND))
    .sort((a, b) => Number(harmsOthers(b)) - Number(harmsOthers(a)));
}

/** One link's findings. A node that has none is examined again only when something new is known. */
export class NodeFindings {
  private findings: Finding[] = [];
  private basis = '';

  constructor(readonly model: NodeModel) {}

  update(judgements: ReadonlyMap<Process, Judgement>): Finding[] {
    const { usage, usageMeter, containerTable, frame, table } = this.model;
    const isTroubled =
      this.findings.some(({ kind }) => kind !== 'full' && kind !== 'oom') ||
      (['cpu', 'memory', 'io'] as const).some(
        (resource) => (usage[`${resource}StallPercent`] ?? 0) >= STALLED_PERCENT[resource],
      );
    const moment = isTroubled || frame <= SETTLED_FRAME ? `${frame} ${table.revision}` : '';
    const basis = `${usageMeter.slowReadings} ${containerTable.answers.revision} ${moment}`;
    if (basis !== this.basis) this.findings = findingsOf(this.model, judgements);
    this.basis = basis;
    return this.findings;
  }
}
