import type { GpuUse } from '../../../shared/process';
import { parseNumber, scaled } from './numbers';

export type Gpu = Omit<GpuUse, 'memoryBytes'>;

/** nvidia-smi's error text matches neither kind. */
function rowsOf(lines: readonly string[], kind: 'gpu' | 'app'): [number, string, number | null][] {
  return lines.flatMap((line) => {
    const [, found, number, uuid, value] = /^(gpu|app) (\d{1,10}), ([\w/-]+)(?:, (.*))?$/.exec(line) ?? [];
    return found === kind && uuid !== undefined ? [[Number(number), uuid, parseNumber(value)]] : [];
  });
}

/** The node's GPUs, from the `gpus` look-up's lines. */
export function parseGpus(lines: readonly string[]): Gpu[] {
  return rowsOf(lines, 'gpu').map(([index, uuid, busyPercent]) =>
    busyPercent === null ? { index, uuid } : { index, uuid, busyPercent },
  );
}

/** The same lines, as the GPUs that each PID holds. */
export function parseGpuLines(lines: readonly string[]): Map<number, GpuUse[]> {
  const gpus = new Map(parseGpus(lines).map((gpu) => [gpu.uuid, gpu]));
  const uses = new Map<number, GpuUse[]>();
  for (const [pid, uuid, mebibytes] of rowsOf(lines, 'app')) {
    const gpu = gpus.get(uuid);
    if (gpu) uses.set(pid, [...(uses.get(pid) ?? []), { ...gpu, memoryBytes: scaled(mebibytes, 2 ** 20) }]);
  }
  return uses;
}
