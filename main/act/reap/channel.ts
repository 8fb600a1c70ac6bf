import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import pTimeout from 'p-timeout';
import { printable } from '../../../shared/format';
import { buildScript } from '../../node/transport/script';
import type { Connection, Shell } from '../../node/transport/transport';
import { parseAnswer, REAP_PURPOSE, type Answer } from './protocol';
import body from './reap.sh?raw';

/** Longer than evidence lasts, so a command that was given up on can no longer start. */
const ANSWER_TIMEOUT_MS = 45_000;
/** Once the engine closes, a node that has stalled is not waited for. */
const CLOSING_TIMEOUT_MS = 3000;
const HOLD_SECONDS = 60;
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;
const MAX_SYSLOG_CHARACTERS = 900;

export class NodeRefusal extends Error {
  constructor(readonly greeting: 'rebooted' | 'unprivileged') {
    super(greeting === 'rebooted' ? 'the node has restarted' : 'the login may not run `sudo -n kill`');
  }
}

/** The reap script, running on one node. One command at a time; after a failure, every command fails. */
export class ReapChannel {
  private readonly marker = `rackwarden-${randomBytes(8).toString('hex')}`;
  private readonly lines: AsyncIterator<string>;
  private unanswered = 0;
  private bytes = 0;

  private constructor(
    private readonly shell: Shell,
    private readonly closing: AbortSignal | undefined,
  ) {
    const reader = createInterface({ input: shell.stdout });
    this.lines = reader[Symbol.asyncIterator]();
    void shell.exited.then(() => setImmediate(() => reader.close()));
    shell.stdout.on('data', (chunk: Buffer) => {
      this.bytes += chunk.length;
      if (this.bytes > MAX_ANSWER_BYTES) shell.close();
    });
    shell.stderr.resume();
    // A failed write shows as an answer that never comes.
    shell.stdin.on('error', () => {});
  }

  static async open(
    connection: Connection,
    bootId: string,
    { holdSeconds = HOLD_SECONDS, closing }: { holdSeconds?: number; closing?: AbortSignal } = {},
  ): Promise<ReapChannel> {
    const opening = connection.openShell();
    try {
      const channel = new ReapChannel(await inTime(opening, closing), closing);
      const variables = { marker: channel.marker, boot: bootId, hold_seconds: String(holdSeconds) };
      channel.shell.stdin.write(buildScript(REAP_PURPOSE, variables, body));
      const greeting = await inTime(channel.nextLine(), closing);
      if (greeting === 'rebooted' || greeting === 'unprivileged') throw new NodeRefusal(greeting);
      return channel;
    } catch (error) {
      opening.then((shell) => shell.close()).catch(() => {});
      throw error;
    }
  }

  /** Rejects if the link drops or stalls; the command may then have run or not. */
  async ask(command: string): Promise<Answer[]> {
    this.send(command);
    this.bytes = 0;
    try {
      return await inTime(this.readAnswers(), this.closing);
    } catch (error) {
      this.shell.close();
      throw error;
    }
  }

  /** Goes to the node's syslog with the next command. */
  log(text: string): void {
    this.send(`log ${printable(text).slice(0, MAX_SYSLOG_CHARACTERS)}`);
  }

  /** Never rejects: whichever way the script ends, it continues what it stopped. */
  async close(): Promise<void> {
    await this.ask('release').catch(() => {});
    this.shell.stdin.end();
    this.shell.close();
  }

  private send(command: string): void {
    this.unanswered++;
    this.shell.stdin.write(`${command}\n`);
  }

  private async readAnswers(): Promise<Answer[]> {
    const answers: Answer[] = [];
    while (this.unanswered > 0) {
      const line = await this.nextLine();
      if (line === 'done') this.unanswered--;
      const answer = parseAnswer(line);
      if (answer) answers.push(answer);
    }
    return answers;
  }

  private async nextLine(): Promise<string> {
    for (;;) {
      const line = await this.lines.next();
      if (line.done) throw new Error('the link dropped');
      if (line.value.startsWith(`${this.marker} `)) return line.value.slice(this.marker.length + 1);
    }
  }
}

function inTime<Value>(work: Promise<Value>, closing: AbortSignal | undefined): Promise<Value> {
  const within = (milliseconds: number, signal?: AbortSignal): Promise<Value> =>
    pTimeout(work, {
      milliseconds,
      signal,
      message: `the node did not answer within ${milliseconds / 1000} s`,
    });
  if (closing?.aborted) return within(CLOSING_TIMEOUT_MS);
  return within(ANSWER_TIMEOUT_MS, closing).catch((error: unknown) =>
    closing?.aborted ? within(CLOSING_TIMEOUT_MS) : Promise.reject(error),
  );
}
