import type { Duplex } from 'node:stream';
import { lastLine, SSH_FAILED } from '../failures';
import { START_SHELL } from '../script';
import { spawnTethered, streamOf, type TetheredProcess } from '../tethered-process';
import type { Connection, Shell } from '../transport';

/** An `ssh` that has logged in, and carries others through its control socket. */
export interface Master {
  controlPath: string;
  /** Settles with the cause. */
  ended: Promise<string>;
  release(): void;
}

/** An `ssh` that rides on a master. If that has gone, it fails; it never logs in by itself. */
export function passengerCommand(controlPath: string, options: string[]): string[] {
  const path = controlPath.replaceAll('%', '%%');
  return ['ssh', '-F', '/dev/null', '-S', path, '-o', 'ProxyCommand=false', '-T', ...options, 'master'];
}

export class MultiplexedConnection implements Connection {
  readonly controlPath: string;
  readonly closed: Promise<string>;
  localAddress: string | null = null;
  private readonly passengers = new Set<TetheredProcess>();
  private cause: string | null = null;
  private settle = (_cause: string): void => {};

  constructor(private readonly master: Master) {
    this.controlPath = master.controlPath;
    this.closed = new Promise((resolve) => (this.settle = resolve));
    void master.ended.then((cause) => this.end(cause));
  }

  async openShell(): Promise<Shell> {
    const ssh = this.board([...passengerCommand(this.controlPath, []), START_SHELL]);
    const exited = ssh.exited.then((code) => (code === SSH_FAILED ? null : code));
    return { ...ssh, exited, close: () => ssh.kill() };
  }

  forward(address: string, port: number): Promise<Duplex> {
    return new Promise((resolve, reject) => {
      // Only its debugging output says that the far end has accepted.
      const ssh = this.board(passengerCommand(this.controlPath, ['-v', '-W', `[${address}]:${port}`]));
      let said = '';
      ssh.stderr.on('data', (chunk: Buffer) => {
        const text = chunk.toString();
        if (text.includes('master session id')) resolve(streamOf(ssh));
        said = `${said}${text}`.slice(-1024);
      });
      void ssh.exited.then(() => reject(new Error(lastLine(said) || 'the node could not open the port')));
    });
  }

  close(): void {
    this.end('closed');
  }

  private board(command: string[]): TetheredProcess {
    if (this.cause !== null) throw new Error(this.cause);
    const ssh = spawnTethered(command);
    this.passengers.add(ssh);
    void ssh.exited.then(() => this.passengers.delete(ssh));
    return ssh;
  }

  private end(cause: string): void {
    this.settle((this.cause ??= cause));
    for (const ssh of this.passengers) ssh.kill();
    this.master.release();
  }
}
