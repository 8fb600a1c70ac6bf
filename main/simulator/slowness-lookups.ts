import type { SimulatedNode } from './simulated-node';

export function diskLines({ machine }: SimulatedNode): string[] {
  const filled = new Set([...machine.busy].map(({ task }) => task.fills));
  return ['/', '/scratch'].map((point, index) => {
    const free = filled.has(point) ? 1_500_000 : 62_000_000 + 20_000_000 * index;
    return `a${index} 4096 100000000 ${free} ${free} 25000000 24000000 ${point}`;
  });
}

export function ioLines(files: string[], { machine }: SimulatedNode): string[] {
  const lines = files.flatMap((file) => {
    const process = machine.processes.get(Number.parseInt(file));
    return process ? [`${file}:write_bytes: ${Math.floor(process.writtenBytes)}`] : [];
  });
  return [`uptime:${machine.uptimeSeconds.toFixed(2)} 0.00`, ...lines];
}

export function waitLines(pids: string[], { machine }: SimulatedNode): string[] {
  return pids.map((pid) => `${pid} ${machine.processes.get(Number(pid))?.task.stuckIn ?? 0}`);
}
