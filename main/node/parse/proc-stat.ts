import { unescapeText } from './escapes';

export interface StatCounters {
  pid: number;
  state: string;
  majorFaults: number;
  cpuTicks: number;
  virtualBytes: number;
  rssPages: number;
}

export interface Stat extends StatCounters {
  ppid: number;
  session: number;
  tty: number;
  kernelThread: boolean;
  nice: number;
  threads: number;
  startTicks: number;
  name: string;
}

const PF_KTHREAD = 0x00200000;
const COUNTERS = String.raw`(\d{1,10}) (\w) (\d+) (\d+) (\d+) (\d+) (-?\d+)`;
const UPDATE = new RegExp(`^u ${COUNTERS}$`);
const WHOLE = new RegExp(
  String.raw`^p ${COUNTERS} (\d+) (-?\d+) (-?\d+) (\d+) (-?\d+) (\d+) (\d{1,15}) (.*)$`,
  's',
);

function countersOf(match: RegExpExecArray): StatCounters {
  return {
    pid: Number(match[1]),
    state: match[2] ?? '',
    majorFaults: Number(match[3]),
    cpuTicks: Number(match[4]) + Number(match[5]),
    virtualBytes: Number(match[6]),
    rssPages: Number(match[7]),
  };
}

/** A `u` line: the fields of /proc/PID/stat that move while a process runs. */
export function parseStatCounters(line: string): StatCounters | null {
  const match = UPDATE.exec(line);
  return match && countersOf(match);
}

/** A `t` or `c` line. */
export function parseTicks(line: string): { pid: number; ticks: number } | null {
  const match = /^[tc] (\d{1,10}) (\d{1,15})$/.exec(line);
  return match && { pid: Number(match[1]), ticks: Number(match[2]) };
}

/** A `p` line. */
export function parseStat(line: string): Stat | null {
  const match = WHOLE.exec(line);
  if (!match) return null;
  return Object.assign(countersOf(match), {
    ppid: Number(match[8]),
    session: Number(match[9]),
    tty: Number(match[10]),
    kernelThread: (Number(match[11]) & PF_KTHREAD) !== 0,
    nice: Number(match[12]),
    threads: Number(match[13]),
    startTicks: Number(match[14]),
    name: unescapeText(match[15] ?? ''),
  });
}
