import type { Origin } from '../../shared/contract/rogues';
import { ancestorsOf } from '../node/model/ancestry';
import type { NodeSnapshot, Process } from '../node/model/snapshot';

/** What a node says about its logins, by `session-N.scope` and by `pts/N`. */
export type Logins = ReadonlyMap<string, { service: string | null; from: string | null }>;

const EDITORS: [RegExp, string][] = [
  [/\.vscode-(?:server|remote)|\/code-server\b/, 'VS Code server'],
  [/\.cursor-server/, 'Cursor server'],
  [/\.zed_server/, 'Zed server'],
  [/JetBrains\/RemoteDev|remote-dev-server/, 'JetBrains server'],
  [/\bjupyter(?:hub-singleuser|[- ](?:lab|notebook|server))/, 'Jupyter server'],
  [/^\S*\brsession\b/, 'RStudio server'],
];
const PTS_MAJOR = 136;
const MULTIPLEXER = /^(tmux|screen|zellij)(?:: server)?$/i;
const TIMER = /^(cron|anacron|atd)d?(?:\.service)?$/i;
const SSH = /^(?:sshd?|sshd-session|dropbear)(?:@.*)?(?:\.service)?$/;
const USER_UNIT = /\/user@\d+\.service\/(?:.*\/)?([^/]+\.service)$/;

function firstOf<Found>(
  line: readonly Process[],
  pick: (process: Process) => Found | undefined,
): Found | undefined {
  return line.map(pick).find((found) => found !== undefined);
}

/** The kernel splits a device's minor number around its major. */
function terminalOf({ tty }: Process): string | undefined {
  const [major, minor] = [(tty >> 8) & 0xfff, (tty & 0xff) | ((tty >>> 12) & 0xfff00)];
  return major === PTS_MAJOR ? `pts/${minor}` : undefined;
}

export function sessionOf({ cgroup }: Process): string | undefined {
  return /\/(session-\w+\.scope)$/.exec(cgroup ?? '')?.[1];
}

/** The likeliest account of how a process came to run, from its ancestors and its cgroup. */
export function originOf(process: Process, snapshot: NodeSnapshot, logins?: Logins): Origin | null {
  const { container, cgroup } = process;
  if (container?.job) return { kind: 'job', label: `job ${container.job}` };
  if (container && container.kind !== 'user' && container.kind !== 'service') {
    return { kind: 'container', label: container.name };
  }

  const line = [process, ...ancestorsOf(snapshot.processes, process)];
  const terminal = firstOf(line, terminalOf);
  const login = logins?.get(sessionOf(process) ?? '') ?? logins?.get(terminal ?? '');
  const from = login?.from ? ` from ${login.from}` : '';
  const starters = [...line.map(({ name }) => name), container?.name ?? '', login?.service ?? ''];

  const editor = firstOf(line, ({ args }) => EDITORS.find(([mark]) => mark.test(args ?? ''))?.[1]);
  if (editor) return { kind: 'editor', label: editor };
  const multiplexer = firstOf(line, ({ name }) => MULTIPLEXER.exec(name)?.[1]);
  if (multiplexer) return { kind: 'multiplexer', label: multiplexer.toLowerCase() };
  const timer = starters.find((name) => TIMER.test(name));
  if (timer) return { kind: 'cron', label: timer.startsWith('atd') ? 'at' : 'cron' };
  if (line.some(({ name }) => SSH.test(name))) return { kind: 'ssh', label: `ssh login${from}` };
  if (starters.some((name) => SSH.test(name)))
    return { kind: 'ssh', label: `detached from an ssh login${from}` };

  if (cgroup?.includes('/user@')) {
    const unit = USER_UNIT.exec(cgroup)?.[1];
    return { kind: 'user-unit', label: unit ? `user unit ${unit}` : "the user's systemd" };
  }
  const isOrphan = line.some(({ ppid, uid }) => ppid === 1 && uid === process.uid && uid !== 0);
  if (!isOrphan || container?.kind === 'service') return null;
  const isProvisional = !logins && sessionOf(process) !== undefined;
  return { kind: 'detached', label: 'detached from its parent', ...(isProvisional && { provisional: true }) };
}

/** Whether the node's list of logins may add to it. */
export function mayHaveLogin(origin: Origin | null): boolean {
  return origin?.kind === 'ssh' || origin?.kind === 'detached';
}
