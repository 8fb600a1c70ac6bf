import { readdirSync, readFileSync } from 'node:fs';

/** Read apart from the product's parsers, so that tests can check one against the other. */
export interface LabProcess {
  pid: number;
  ppid: number;
  uid: number;
  /** R, S, D, T, Z, ... */
  state: string;
  nice: number;
  startTicks: number;
  name: string;
  args: string;
}

export function readProcess(procDir: string, pid: number): LabProcess | undefined {
  try {
    const read = (file: string) => readFileSync(`${procDir}/${pid}/${file}`, 'utf8');
    const stat = read('stat');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return {
      pid,
      ppid: Number(fields[1]),
      uid: Number(/^Uid:\t(\d+)/m.exec(read('status'))![1]),
      state: fields[0]!,
      nice: Number(fields[16]),
      startTicks: Number(fields[19]),
      name: stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')')),
      args: read('cmdline').replaceAll('\0', ' ').trimEnd(),
    };
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

export function readProcesses(procDir: string): LabProcess[] {
  return readdirSync(procDir)
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => readProcess(procDir, Number(name)) ?? []);
}
