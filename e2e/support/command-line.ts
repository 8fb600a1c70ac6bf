import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { join as shellLine } from 'shlex';
import { waitFor } from '../lab';

export const builtCli = [process.execPath, join(import.meta.dirname, '../../dist/cli/rackwarden.js')];

/** Runs a command to its end, with no terminal. */
export async function runToEnd([command, ...args]: string[], env: Record<string, string>) {
  const child = spawn(command!, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, stdout, stderr };
}

/** Runs a command on a real terminal, in a tmux server of its own. At its end the screen shows "exit CODE". */
export function openTerminal(argv: string[], env: Record<string, string>, columns = 160) {
  const folder = mkdtempSync(join(tmpdir(), 'rackwarden-terminal-'));
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-S', join(folder, 'socket'), '-f', '/dev/null', ...args], {
      encoding: 'utf8',
      env: { ...process.env, SHELL: '/bin/sh', ...env },
    });
  tmux(
    'new-session',
    '-d',
    '-x',
    String(columns),
    '-y',
    '60',
    `${shellLine(argv)}; echo "exit $?"; read -r _`,
  );
  const screen = () => tmux('capture-pane', '-p');
  return {
    /** Gives the whole screen, once it holds the text. */
    shows: (wanted: string) =>
      waitFor(`"${wanted}" on the terminal`, () => {
        const shown = screen();
        return shown.includes(wanted) && shown;
      }).catch((error: Error) => Promise.reject(new Error(`${error.message}\n${screen()}`))),
    type: (keys: string) => tmux('send-keys', '-l', '--', keys),
    async close() {
      const leader = tmux('display-message', '-p', '#{pane_pid}').trim();
      // An empty answer would be group 0, which is the test runner's own.
      if (!(Number(leader) > 1)) throw new Error(`tmux gave "${leader}" as the terminal's process.`);
      // Ending the session would only send HUP, on which `watch` reloads. The session ends with its shell.
      process.kill(-Number(leader), 'SIGTERM');
      // Programs write on their way out, as bash does its history, into folders that the test removes next.
      const states = () => spawnSync('ps', ['-o', 'state=', '--sid', leader], { encoding: 'utf8' }).stdout;
      await waitFor("the terminal's programs to end", () => /^[Z\s]*$/.test(states()));
      rmSync(folder, { recursive: true });
    },
  };
}
