import type { NodeUsage } from '../../../shared/node';
import type { CollectorFacts } from '../parse/facts';
import { parseNumber, scaled, sumOfBoth } from '../parse/numbers';
import { parseStall } from '../parse/pressure';
import type { ContainerTable } from './container-table';
import type { ProcessTable } from './process-table';
import { CpuRate } from './rate';
import { StuckProcesses } from './stuck-processes';
import type { WatchedFile, WatchedFiles } from './watched-files';

const MEMORY_KEYS = ['MemTotal:', 'MemAvailable:', 'SwapTotal:', 'SwapFree:'];
// The first two count KiB, and the next two pages.
const PAGING_KEYS = ['pgpgin', 'pgpgout', 'pswpin', 'pswpout', 'oom_kill'];
const OOM_KILLS = 4;
export const RECENT_SECONDS = 600;
// user, nice, system, irq and softirq; guest time is already counted in user.
const BUSY_COLUMNS = [0, 1, 2, 5, 6];

const leadingNumber = (text: string | undefined): number | null => parseNumber(text?.split(' ', 1)[0]);

function bytesUsed(total: string | undefined, free: string | undefined): number | null {
  const [totalKiB, freeKiB] = [leadingNumber(total), leadingNumber(free)];
  return totalKiB === null || freeKiB === null ? null : (totalKiB - freeKiB) * 1024;
}

/** The whole node's figures. */
export class NodeUsageMeter {
  /** How often the slow files have been read. */
  slowReadings = 0;
  private idleRate: CpuRate | null = null;
  readonly stuck = new StuckProcesses();
  /** Those of the last `RECENT_SECONDS` that this link has seen happen. */
  recentOomKills: { at: number; count: number }[] = [];
  private readonly pressures: WatchedFile[];
  private readonly paging: WatchedFile;
  /** Read with the slow files, it tells when they were. */
  private readonly slowClock: WatchedFile;
  private slowAt = -Infinity;
  private counters: (number | null)[] = [];
  private rates: (number | null)[] = [];
  private readonly cpu: WatchedFile;
  private readonly load: WatchedFile;
  private readonly memory: WatchedFile;
  private rate: CpuRate | null = null;

  constructor(
    private readonly facts: CollectorFacts,
    files: WatchedFiles,
    private readonly table: ProcessTable,
    private readonly containers: ContainerTable,
  ) {
    this.cpu = files.watch({ path: '/proc/stat', keys: ['cpu'], pace: 'fast' });
    this.load = files.watch({ path: '/proc/loadavg', keys: [], pace: 'fast' });
    this.memory = files.watch({ path: '/proc/meminfo', keys: MEMORY_KEYS, pace: 'fast' });
    this.pressures = ['cpu', 'memory', 'io'].map((name) =>
      files.watch({ path: `/proc/pressure/${name}`, keys: ['^some'], pace: 'fast' }),
    );
    this.paging = files.watch({ path: '/proc/vmstat', keys: PAGING_KEYS, pace: 'slow' });
    this.slowClock = files.watch({ path: '/proc/uptime', keys: [], pace: 'slow' });
  }

  /** 100 is one idle core. Time that a hypervisor has taken is neither this nor busy. */
  get idlePercent(): number | null {
    return this.idleRate?.percent ?? null;
  }

  measure(uptime: number, minRateWindow: number): NodeUsage {
    const columns = this.cpu.value()?.split(' ') ?? [];
    const busy =
      BUSY_COLUMNS.reduce((sum, column) => sum + Number(columns[column]), 0) / this.facts.ticksPerSecond;
    if (!Number.isFinite(busy)) this.rate = null;
    else (this.rate ??= new CpuRate(busy, uptime)).advance(busy, uptime, minRateWindow);
    const idle = (Number(columns[3]) + Number(columns[4])) / this.facts.ticksPerSecond;
    if (Number.isFinite(idle))
      (this.idleRate ??= new CpuRate(idle, uptime)).advance(idle, uptime, minRateWindow);
    const [total, available, swapTotal, swapFree] = MEMORY_KEYS.map((_, index) => this.memory.value(index));
    const slowAt = leadingNumber(this.slowClock.value());
    if (slowAt !== null && slowAt >= this.slowAt + 1) this.takeSlowReading(slowAt);
    const [cpuStallPercent = null, memoryStallPercent = null, ioStallPercent = null] = this.pressures.map(
      (file) => parseStall(file.value()),
    );
    const [read = null, written = null, swappedIn = null, swappedOut = null] = this.rates;
    const { gpus, fileSystems } = this.containers.answers;
    return {
      cores: this.facts.cores,
      cpuPercent: this.rate?.percent ?? null,
      load: leadingNumber(this.load.value()),
      memoryTotalBytes: scaled(leadingNumber(total), 1024),
      memoryUsedBytes: bytesUsed(total, available),
      swapUsedBytes: bytesUsed(swapTotal, swapFree),
      cpuStallPercent,
      memoryStallPercent,
      ioStallPercent,
      diskReadBytesPerSecond: scaled(read, 1024),
      diskWriteBytesPerSecond: scaled(written, 1024),
      swapBytesPerSecond: scaled(sumOfBoth(swappedIn, swappedOut), this.facts.pageBytes),
      oomKills: this.counters[OOM_KILLS] ?? null,
      stuckProcesses: this.stuck.found?.size ?? null,
      fullestDiskPercent:
        fileSystems &&
        Math.floor(
          fileSystems.reduce((most, each) => Math.max(most, each.usedPercent, each.inodePercent), 0),
        ),
      gpuPercent: gpus && gpus.map(({ busyPercent }) => busyPercent ?? null).reduce(sumOfBoth, 0),
    };
  }

  private takeSlowReading(at: number): void {
    const counters = PAGING_KEYS.map((_, index) => this.paging.number(index));
    const rises = counters.map((count, index) => {
      const before = this.counters[index] ?? null;
      return count === null || before === null || count < before ? null : count - before;
    });
    this.rates = rises.map((rise) => (rise === null ? null : Math.round(rise / (at - this.slowAt))));
    const count = rises[OOM_KILLS] ?? 0;
    this.recentOomKills = [...this.recentOomKills, { at, count }].filter(
      (kills) => kills.count > 0 && at - kills.at < RECENT_SECONDS,
    );
    this.containers.reviewOomKills(count, at);
    this.stuck.look(this.table.columns, at);
    this.counters = counters;
    this.slowAt = at;
    this.slowReadings++;
  }
}
