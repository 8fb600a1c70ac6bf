import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import ssh2, { type Client, type ClientChannel, type ConnectConfig } from 'ssh2';

export interface CommandResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** One SSH connection, and so one logind session. */
export class Login {
  private isOpen = true;

  private constructor(private readonly client: Client) {
    client.on('close', () => (this.isOpen = false));
  }

  static async open(config: ConnectConfig): Promise<Login> {
    // A later error closes the connection, which the command under way reports.
    const client = new ssh2.Client().on('error', () => {}).connect({ readyTimeout: 180_000, ...config });
    await once(client, 'ready');
    return new Login(client.setNoDelay(true));
  }

  async run(command: string, input: string | Buffer = ''): Promise<CommandResult> {
    const channel = await promisify<string, ClientChannel>(this.client.exec.bind(this.client))(command);
    const closed = once(channel, 'close');
    channel.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(channel), text(channel.stderr), closed]);
    return { status: typeof status === 'number' ? status : null, stdout, stderr };
  }

  async close(): Promise<void> {
    if (this.isOpen) await new Promise<void>((resolve) => this.client.once('close', resolve).end());
  }
}
