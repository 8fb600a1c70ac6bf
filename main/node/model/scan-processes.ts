import type { NodeSnapshot, ProcessRows } from './snapshot';

/** For a pass over many nodes. `process` is good only during the call, and they come in no set order. */
export function scanProcesses(
  { columns, processes }: NodeSnapshot,
  visit: Parameters<ProcessRows['scan']>[0],
): void {
  if (columns) return columns.scan(visit);
  for (const process of processes.values()) visit(process, () => process);
}
