import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Writes `file` and `file.pub`, and gives the public key as `TYPE BASE64`. */
export async function generateKey(file: string, type = 'ed25519'): Promise<string> {
  await promisify(execFile)('ssh-keygen', ['-q', '-t', type, '-N', '', '-C', '', '-f', file]);
  return (await readFile(`${file}.pub`, 'utf8')).trim();
}
