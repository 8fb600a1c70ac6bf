import { randomBytes } from 'node:crypto';
import { constants, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { spawnTethered, type TetheredProcess } from '../tethered-process';
import type { Shell } from '../transport';
import askpassScript from './askpass.sh?raw';

const KEPT_STDERR_CHARACTERS = 8192;
/** A socket's path holds about 100 bytes, and ssh adds 17 to a control path. */
const MAX_FOLDER_LENGTH = 50;

interface PromptingProgram extends TetheredProcess {
  /** The end of what it wrote to stderr. */
  said(): string;
}

/** Runs `ssh`, or a ProxyCommand that may run it, so that its questions come to the console. */
export class Askpass {
  private home: { folder: string; sweeper: Shell } | null = null;

  /** Private to the user, and removed when the console ends, however it ends. */
  get folder(): string {
    if (!this.home) {
      const parent = tmpdir().length > MAX_FOLDER_LENGTH ? '/tmp' : tmpdir();
      const folder = mkdtempSync(join(parent, 'rackwarden-'));
      writeFileSync(join(folder, 'askpass'), askpassScript, { mode: 0o700 });
      this.home = { folder, sweeper: spawnTethered(['sh', '-c', 'read -r _; rm -rf "$0"', folder]) };
    }
    return this.home.folder;
  }

  /** If `answer` rejects, the question stays open: ssh would send an empty password in its place. */
  spawn(command: readonly string[], answer: (prompt: string) => Promise<string>): PromptingProgram {
    const { folder } = this;
    const marker = randomBytes(12).toString('hex');
    const program = spawnTethered(command, {
      ...process.env,
      SSH_ASKPASS: join(folder, 'askpass'),
      SSH_ASKPASS_REQUIRE: 'force',
      // OpenSSH before 8.4 asks only if this is set.
      DISPLAY: process.env['DISPLAY'] ?? ':0',
      RACKWARDEN_ASKPASS: marker,
    });
    let said = '';
    createInterface({ input: program.stderr, crlfDelay: Infinity })
      .on('error', () => {})
      .on('line', (line) => {
        const [first, pid, ...words] = line.split(' ');
        if (first !== marker) {
          said = `${said}${line}\n`.slice(-KEPT_STDERR_CHARACTERS);
          return;
        }
        const flag = constants.O_WRONLY | constants.O_NONBLOCK;
        answer(words.join(' ').trim())
          .then((text) => writeFile(join(folder, `answer-${Number(pid)}`), `${text}\n`, { flag }))
          .catch(() => {});
      });
    return { ...program, said: () => said };
  }

  close(): void {
    if (!this.home) return;
    this.home.sweeper.stdin.end();
    rmSync(this.home.folder, { recursive: true, force: true });
    this.home = null;
  }
}
