export interface PsRow {
  pid: number;
  ppid: number;
  uid: number;
  state: string;
  nice: number;
  rssBytes: number;
  virtualBytes: number;
  cpuSeconds: number;
  startEpochSeconds: number;
  args: string;
}

const ROW =
  /^\s*(\d{1,10})\s+(\d+)\s+(-?\d+)\s+(\S)\S*\s+(\S+)\s+(\d+)\s+(\d+)\s+(?:(\d+)-)?([\d:.]+)\s+\w{3} (\w{3})\s+(\d+) ([\d:]{8}) (\d{4})\s*(.*)$/s;

/** A row of `ps -o pid,ppid,ruid,state,nice,rss,vsz,time,lstart,args` in the C locale and UTC, from BSD or procps. */
export function parsePsRow(line: string): PsRow | null {
  const match = ROW.exec(line);
  if (!match) return null;
  const [
    ,
    pid,
    ppid,
    uid,
    state = '',
    nice,
    rss,
    virtual,
    days = '0',
    time = '',
    month,
    day,
    clock,
    year,
    args = '',
  ] = match;
  const cpuSeconds =
    time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) + Number(days) * 86_400;
  const startEpochSeconds = Date.parse(`${day} ${month} ${year} ${clock} GMT`) / 1000;
  if (Number.isNaN(cpuSeconds + startEpochSeconds)) return null;
  return {
    pid: Number(pid),
    ppid: Number(ppid),
    uid: Number(uid),
    state,
    nice: Number(nice) || 0,
    rssBytes: Number(rss) * 1024,
    virtualBytes: Number(virtual) * 1024,
    cpuSeconds,
    startEpochSeconds,
    args,
  };
}
