import type { NodeUsage } from '../../../shared/node';
import type { CollectorFacts } from '../parse/facts';
import { parseNumber, scaled } from '../parse/numbers';
import type { ContainerTable } from './container-table';
import type { ProcessTable } from './process-table';
import { CpuRate } from './rate';
import type { WatchedFile, WatchedFiles } from './watched-files';

const MEMORY_KEYS = ['MemTotal:', 'MemAvailable:', 'SwapTotal:', 'SwapFree:'];
// user, nice, system, irq and softirq; guest time is already counted in user.
const BUSY_COLUMNS = [0, 1, 2, 5, 6];

const leadingNumber = (text: string | undefined): number | null => parseNumber(text?.split(' ', 1)[0]);

function bytesUsed(total: string | undefined, free: string | undefined): number | null {
  const [totalKiB, freeKiB] = [leadingNumber(total), leadingNumber(free)];
  return totalKiB === null || freeKiB === null ? null : (totalKiB - freeKiB) * 1024;
}

/** The whole node's CPU, load and memory. */
export class NodeUsageMeter {
  private readonly cpu: WatchedFile;
  private readonly load: WatchedFile;
  private readonly memory: WatchedFile;
  private rate: CpuRate | null = null;

  constructor(
    private readonly facts: CollectorFacts,
    files: WatchedFiles,
    _table?: ProcessTable,
    _containers?: ContainerTable,
  ) {
    this.cpu = files.watch({ path: '/proc/stat', keys: ['cpu'], pace: 'fast' });
    this.load = files.watch({ path: '/proc/loadavg', keys: [], pace: 'fast' });
    this.memory = files.watch({ path: '/proc/meminfo', keys: MEMORY_KEYS, pace: 'fast' });
  }

  measure(uptime: number, minRateWindow: number): NodeUsage {
    const columns = this.cpu.value()?.split(' ') ?? [];
    const busy =
      BUSY_COLUMNS.reduce((sum, column) => sum + Number(columns[column]), 0) / this.facts.ticksPerSecond;
    if (!Number.isFinite(busy)) this.rate = null;
    else (this.rate ??= new CpuRate(busy, uptime)).advance(busy, uptime, minRateWindow);
    const [total, available, swapTotal, swapFree] = MEMORY_KEYS.map((_, index) => this.memory.value(index));
    return {
      cores: this.facts.cores,
      cpuPercent: this.rate?.percent ?? null,
      load: leadingNumber(this.load.value()),
      memoryTotalBytes: scaled(leadingNumber(total), 1024),
      memoryUsedBytes: bytesUsed(total, available),
      swapUsedBytes: bytesUsed(swapTotal, swapFree),
    };
  }
}
