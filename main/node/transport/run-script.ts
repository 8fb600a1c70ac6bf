import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import type { Connection, Shell } from './transport';

interface ScriptLimits {
  timeoutMs?: number;
  /** For stdout and stderr together. */
  maxBytes?: number;
}

interface ScriptResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** The login worked, but something other than `sh` answered: nologin, a forced command, a PAM refusal. */
export class NoShellError extends Error {
  override readonly name = 'NoShellError';

  constructor(output: string) {
    const said = output.trim().replaceAll(/\s+/g, ' ').slice(-300);
    super(`the login did not start sh${said === '' ? '' : `: ${said}`}`);
  }
}

/**
 * Runs a script to its end, and gives what it printed without what login scripts printed before it.
 * Rejects if it overruns a limit or is cut off, so a partial answer never looks like a whole one.
 */
export async function runScript(
  connection: Connection,
  script: string,
  { timeoutMs = 30_000, maxBytes = 16 * 1024 * 1024 }: ScriptLimits = {},
): Promise<ScriptResult> {
  const opening = connection.openShell();
  let timer: NodeJS.Timeout | undefined;
  const overdue = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer within ${timeoutMs / 1000} s`)), timeoutMs);
  });
  try {
    return await Promise.race([opening.then((shell) => converse(shell, script, maxBytes)), overdue]);
  } finally {
    clearTimeout(timer);
    opening.then((shell) => shell.close()).catch(() => {});
  }
}

async function converse(shell: Shell, script: string, maxBytes: number): Promise<ScriptResult> {
  const marker = `rackwarden-${randomBytes(8).toString('hex')}`;
  let bytes = 0;
  const read = (stream: Readable): Promise<string> =>
    new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      const finish = (): void => resolve(Buffer.concat(chunks).toString());
      stream.on('end', finish).on('close', finish);
      stream.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > maxBytes) reject(new Error(`the answer is larger than ${maxBytes} bytes`));
        else chunks.push(chunk);
      });
    });

  shell.stdin.end(`echo ${marker}; echo ${marker} >&2\n${script}`);
  const [out, err, code] = await Promise.all([read(shell.stdout), read(shell.stderr), shell.exited]);
  if (code === null) throw new Error('the link dropped, or a signal ended the command');
  const stdout = after(marker, out);
  if (stdout === null) throw new NoShellError(`${out}\n${err}`);
  return { code, stdout, stderr: after(marker, err) ?? err };
}

function after(marker: string, output: string): string | null {
  const start = output.indexOf(`${marker}\n`);
  return start === -1 ? null : output.slice(start + marker.length + 1);
}
