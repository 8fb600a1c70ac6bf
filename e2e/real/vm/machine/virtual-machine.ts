import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shlex';
import { waitFor } from '../../../lab';
import { writeClientFiles, type ClientFiles } from '../../../lab/client-files';
import { Login, type CommandResult } from './login';

export const VM_HOST = 'n01';
/** Under emulation, beside other tests, a step of one second can take a minute. */
export const VM_PATIENCE_MS = 90_000;

export interface RunOptions {
  /** Default: root. */
  user?: string;
  input?: string | Buffer;
  /** Runs it on a terminal, and answers this question with yes. */
  agreeTo?: string;
}

/**
 * A running guest, with the lab's accounts `admin`, `viewer` and `u2001` to `u2005`. Commands are bash. All of a user's
 * go through one real SSH login, which lasts until `logOut`.
 */
export class VirtualMachine {
  /** For `watchLab` and the command line. They log in as `admin`, who may sudo `kill` alone. */
  readonly files: ClientFiles;
  private readonly port: number;
  private readonly logins = new Map<string, Promise<Login>>();

  constructor(
    dir: string,
    private readonly stop: () => Promise<void>,
  ) {
    const read = (name: string) => readFileSync(join(dir, name), 'utf8').trim();
    this.port = Number(read('port'));
    const node = { name: VM_HOST, port: this.port, hostKeys: [read('host_key.pub')] };
    this.files = writeClientFiles(dir, [node], 'admin');
  }

  /** Gives the command's output, and rejects if it fails. */
  async run(command: string, options: RunOptions = {}): Promise<string> {
    const { status, stdout, stderr } = await this.tryRun(command, options);
    if (status !== 0) throw new Error(`In the guest, status ${status} from: ${command}\n${stdout}${stderr}`);
    return stdout;
  }

  async tryRun(command: string, { user = 'root', input, agreeTo }: RunOptions = {}): Promise<CommandResult> {
    const login = await this.loginOf(user);
    return agreeTo === undefined ? login.run(command, input) : login.runAgreeing(command, agreeTo);
  }

  /** Leaves the command running under PID 1, in the scope of the user's login, and gives its PID. */
  async daemon(command: string, options: RunOptions = {}): Promise<number> {
    const detach = quote('echo $$; exec bash -c "$0" </dev/null >/dev/null 2>&1');
    return Number(await this.run(`setsid --fork bash -c ${detach} ${quote(command)}`, options));
  }

  async writeFile(path: string, content: string | Buffer, options: RunOptions = {}): Promise<void> {
    await this.run(`install -D -m 644 /dev/stdin ${quote(path)}`, { ...options, input: content });
  }

  /** Waits for a process with exactly this command line, and gives the newest one's PID. */
  pidOf(args: string): Promise<number> {
    const newest = async () => Number((await this.tryRun(`pgrep -nxf ${quote(args)}`)).stdout);
    return waitFor(`"${args}" to run`, newest, VM_PATIENCE_MS);
  }

  async isAlive(pid: number): Promise<boolean> {
    return /^[^Z]/.test((await this.tryRun(`ps -o state= -p ${pid}`)).stdout);
  }

  /** Such as /user.slice/user-2001.slice/session-4.scope. */
  async cgroupOf(pid: number): Promise<string> {
    return (await this.run(`cat /proc/${pid}/cgroup`)).trim().replace('0::', '');
  }

  /** What the user left running stays. */
  async logOut(user: string): Promise<void> {
    const login = this.logins.get(user);
    this.logins.delete(user);
    await login?.then((open) => open.close());
  }

  /** Ends the user's logins, user units and lingering, and every process that is left. */
  async clearUser(user: string): Promise<void> {
    await this.logOut(user);
    await this.run(`loginctl disable-linger ${user}; loginctl kill-user --signal=KILL ${user}; true`);
    const isEmpty = async () => (await this.tryRun(`kill -KILL $(ps -o pid= -U ${user})`)).status === 2;
    await waitFor(`${user} to run nothing`, isEmpty, VM_PATIENCE_MS);
    await this.run(`uid=$(id -u ${user}); systemctl stop user-$uid.slice; systemctl reset-failed`);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.logins.keys()].map((user) => this.logOut(user)));
    await this.stop();
  }

  private loginOf(username: string): Promise<Login> {
    let login = this.logins.get(username);
    if (!login) {
      const privateKey = readFileSync(this.files.identityFile);
      login = Login.open({ host: '127.0.0.1', port: this.port, username, privateKey });
      this.logins.set(username, login);
      login.catch(() => this.logins.delete(username));
    }
    return login;
  }
}
