import type { Frame } from '../collect/frame-reader';
import type { CollectorFacts } from '../parse/facts';
import { ancestorsOf } from './ancestry';
import { type CgroupCounter, CgroupCounters, ROOT } from './cgroup-counters';
import { CpuBalance, ownsFinishedChildren } from './cpu-balance';
import { isTracked, type TrackedProcess } from './process-columns';
import type { ProcessTable } from './process-table';
import { type BriefUse, ShortLived, type ShortLivedTerms } from './short-lived';
import { likenessOf, ShortLivedOwners } from './short-lived-owners';
import type { WatchedFiles } from './watched-files';

export interface AccountingTerms extends ShortLivedTerms {
  /** Whether its verdict is its alone, so that its finished children must be judged apart from it. */
  standsApart(process: TrackedProcess): boolean;
}

/** Gives every CPU second of a node to one row: a process, its parent, or its owner's short-lived processes. */
export class CpuAccounting {
  readonly counters: CgroupCounters;
  readonly balance: CpuBalance;
  terms: AccountingTerms = { pauseSeconds: 60, showsAtOnce: false, standsApart: () => false };
  private readonly owners: ShortLivedOwners;
  private readonly shortLived: ShortLived;
  private endedYoung: BriefUse[] = [];
  private frames = 0;
  private groupedAt = -1;

  constructor(
    private readonly facts: CollectorFacts,
    private readonly table: ProcessTable,
    files: WatchedFiles,
  ) {
    this.counters = new CgroupCounters(facts.mounts, files);
    this.balance = new CpuBalance(this.counters, table.cpuUse);
    this.owners = new ShortLivedOwners(this.balance, table.processes);
    this.shortLived = new ShortLived(table);
    table.onEnd = (process) => this.noteEnd(process);
  }

  /** Over less than `minWindow` seconds the clock's ticks would swamp a rate, so the last one stands. */
  apply({ lines, full, uptime }: Frame, minWindow: number): void {
    const { counters, balance, table } = this;
    const { cpuUse } = table;
    counters.applySlices(lines, full);
    if (this.groupedAt !== table.revision || counters.isOutdated)
      counters.regroup(table.processes.values(), uptime, this.terms.pauseSeconds);
    this.groupedAt = table.revision;
    balance.weigh(uptime);

    const since = cpuUse.since ?? Infinity;
    const isTooShort = uptime - since < minWindow;
    // The second frame brings the first counters of cgroups.
    if (uptime < since || (isTooShort && this.frames === 1)) {
      cpuUse.restart(uptime);
      balance.restart();
    } else if (!isTooShort && !balance.wantsAnotherFrame) this.endWindow(since, uptime);
    this.frames++;
  }

  private endWindow(since: number, uptime: number): void {
    const { table, terms, owners, facts } = this;
    for (const process of table.cpuUse.born) {
      const isAtWork = process.state === 'R' || process.cpuSeconds > 0;
      if (isAtWork && process.uid !== facts.loginUid) owners.noteSighting(process, uptime);
    }
    const uses = this.endedYoung.splice(0);
    const apart = new Set<TrackedProcess>();
    let collectedByRoot = 0;
    for (const [process, { children }] of table.cpuUse.window) {
      if (children === 0) continue;
      if (!ownsFinishedChildren(process)) collectedByRoot += children;
      else if (terms.standsApart(process)) {
        apart.add(process);
        uses.push({ like: likenessOf(process), unseen: children, endedYoung: 0 });
      }
    }
    for (const [counter, unseen] of this.remainders(uptime, collectedByRoot))
      uses.push({ like: owners.of(counter, uptime), unseen, endedYoung: 0 });
    // What this login cannot see is not known to be short-lived.
    this.shortLived.advance(facts.partlyVisible === null ? uses : [], since, uptime, terms);
    table.cpuUse.rate(
      uptime,
      (process) =>
        ownsFinishedChildren(process) &&
        !(apart.has(process) && this.shortLived.isShown(likenessOf(process))),
    );
  }

  /** The root's counter also holds interrupts, so there only the time of children that root collected counts. */
  private remainders(uptime: number, collectedByRoot: number): Map<CgroupCounter, number> {
    const remainders = this.balance.settle(uptime);
    const root = this.counters.byPath.get(ROOT);
    if (!root) return remainders;
    const measured = this.balance.isMeasured(root) ? (remainders.get(root) ?? 0) : Infinity;
    remainders.delete(root);
    const elsewhere = [...remainders.values()].reduce((sum, seconds) => sum + seconds, 0);
    const seconds = Math.min(measured, collectedByRoot - elsewhere);
    return seconds > 0 ? remainders.set(root, seconds) : remainders;
  }

  /** Under a rogue, a young process's use is that tree's. */
  private noteEnd(process: TrackedProcess): void {
    if (process.judgement?.reason !== 'too-young' || process.cpuSeconds === 0) return;
    const isUnderRogue = ancestorsOf(this.table.processes, process).some(
      (ancestor) => isTracked(ancestor) && ancestor.judgement?.verdict === 'rogue',
    );
    if (!isUnderRogue)
      this.endedYoung.push({ like: likenessOf(process), unseen: 0, endedYoung: process.cpuSeconds });
  }
}
