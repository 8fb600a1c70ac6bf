import type { FileSystem } from '../parse/file-systems';
import type { Gpu } from '../parse/nvidia-smi';
import type { Process } from './snapshot';

/** Who uses the disks. Whoever is absent was idle, or may not be read. */
export interface DiskUse {
  /** Bytes a second. */
  processes: ReadonlyMap<Process, number>;
  /** The same by container id, from the few cgroups that count it. */
  containers: ReadonlyMap<string, number>;
  /** By container id, the bytes that wait to be written. Anyone may read this. */
  unwritten: ReadonlyMap<string, number>;
  /** No busy process was closed to this login. */
  complete: boolean;
}

/** What look-ups have said of the node as a whole. Null is not known. */
export class LookupAnswers {
  /** Rises with each answer. */
  revision = 0;
  gpus: readonly Gpu[] | null = null;
  fileSystems: readonly FileSystem[] | null = null;
  diskUse: DiskUse | null = null;
  /** The kernel function that each stuck process sleeps in. */
  waits: ReadonlyMap<Process, string | null> = new Map();
}
