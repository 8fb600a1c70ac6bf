import type { GpuUse } from '../../../shared/process';
import { parseNumber, scaled } from './numbers';

/** The `gpus` look-up's lines, as the GPUs that each PID holds. nvidia-smi's error text matches neither form. */
export function parseGpuLines(lines: readonly string[]): Map<number, GpuUse[]> {
  const indexes = new Map<string, number>();
  const uses = new Map<number, GpuUse[]>();
  for (const line of lines) {
    const [, kind, number, uuid, mebibytes] = /^(gpu|app) (\d{1,10}), ([\w/-]+)(?:, (.*))?$/.exec(line) ?? [];
    if (uuid === undefined) continue;
    if (kind === 'gpu') indexes.set(uuid, Number(number));
    const index = indexes.get(uuid);
    if (kind !== 'app' || index === undefined) continue;
    const held = uses.get(Number(number)) ?? [];
    held.push({ index, uuid, memoryBytes: scaled(parseNumber(mebibytes), 2 ** 20) });
    uses.set(Number(number), held);
  }
  return uses;
}
