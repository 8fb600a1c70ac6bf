import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shlex';
import { onTestFinished } from 'vitest';

/** A folder of commands for a scheduler that cannot be installed. Each is the body of a shell script. */
export function standIns(commands: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), 'rackwarden-stand-ins-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, body] of Object.entries(commands)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

export function prints(text: string): string {
  return `printf '%s\\n' ${quote(text)}`;
}
