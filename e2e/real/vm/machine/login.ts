import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import ssh2, { type Client, type ClientChannel, type ConnectConfig, type ExecOptions } from 'ssh2';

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
    const client = new ssh2.Client();
    await new Promise<void>((resolve, reject) => {
      // When PAM refuses an account, sshd hangs up and gives no error.
      const hungUp = () => reject(new Error(`sshd closed the connection of ${config.username}`));
      client.on('ready', resolve).on('error', reject).on('close', hungUp);
      client.connect({ readyTimeout: 180_000, ...config });
    });
    return new Login(client.setNoDelay(true));
  }

  async run(command: string, input: string | Buffer = ''): Promise<CommandResult> {
    const channel = await this.exec(command, {});
    const closed = once(channel, 'close');
    channel.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(channel), text(channel.stderr), closed]);
    return { status: typeof status === 'number' ? status : null, stdout, stderr };
  }

  /** On a terminal, where the first `question` is answered with yes. All that it shows is in `stdout`. */
  async runAgreeing(command: string, question: string): Promise<CommandResult> {
    const channel = await this.exec(command, { pty: { cols: 200 } });
    let stdout = '';
    channel.setEncoding('utf8').on('data', (shown: string) => {
      if (!stdout.includes(question) && (stdout + shown).includes(question)) channel.write('y\r');
      stdout += shown;
    });
    const [status] = await once(channel, 'close');
    return { status: typeof status === 'number' ? status : null, stdout, stderr: '' };
  }

  async close(): Promise<void> {
    if (this.isOpen) await new Promise<void>((resolve) => this.client.once('close', resolve).end());
  }

  private exec(command: string, options: ExecOptions): Promise<ClientChannel> {
    return promisify<string, ExecOptions, ClientChannel>(this.client.exec.bind(this.client))(
      command,
      options,
    );
  }
}
