import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createBelow, type Hierarchy } from './hierarchies';

export interface CgroupLimits {
  /** 0.5 is half a core. */
  cpuCores?: number;
  memoryBytes?: number;
  pids?: number;
}

const periodMicroseconds = 100_000;

/** One path in every hierarchy that its node mounts. It is read from outside, so the node sees no reader. */
export class LabCgroup {
  readonly hierarchies: Hierarchy[];

  constructor(roots: Hierarchy[], path: string, { cpuCores, memoryBytes, pids }: CgroupLimits) {
    this.hierarchies = createBelow(roots, path);
    if (cpuCores !== undefined) this.limit('cpu.cfs_quota_us', cpuCores * periodMicroseconds);
    if (memoryBytes !== undefined) this.limit('memory.limit_in_bytes', memoryBytes);
    if (pids !== undefined) this.limit('pids.max', pids);
  }

  /** `file` is as in the kernel's manual, such as `memory.stat`; v1 is tried first. */
  read(file: string): string {
    return readFileSync(this.locate(file), 'utf8');
  }

  write(file: string, text: string): void {
    writeFileSync(this.locate(file), text);
  }

  /** The kernel's own counter. */
  cpuSeconds(): number {
    return this.v1Of('cpuacct.usage')
      ? Number(this.read('cpuacct.usage')) / 1e9
      : Number(/^usage_usec (\d+)/m.exec(this.read('cpu.stat'))![1]) / 1e6;
  }

  private limit(file: string, value: number): void {
    // v2 gives no controller to a cgroup below one that has processes, as the test runner's has.
    if (!this.v1Of(file)) throw new Error(`A lab limit needs the v1 controller of ${file}`);
    this.write(file, String(Math.round(value)));
  }

  private v1Of(file: string): Hierarchy | undefined {
    return this.hierarchies.find(({ controllers }) => controllers.includes(file.split('.')[0]!));
  }

  private locate(file: string): string {
    const hierarchy = this.v1Of(file) ?? this.hierarchies.find(({ version }) => version === 2);
    if (!hierarchy) throw new Error(`No hierarchy of this node has ${file}`);
    return join(hierarchy.dir, file);
  }
}
