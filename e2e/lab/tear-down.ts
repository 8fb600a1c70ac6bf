import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(new URL('tear-down.sh', import.meta.url));

/** The tear-down happens when the returned function is called or this process ends, however it ends. */
export function armTearDown(cgroups: string[], labDir = ''): () => Promise<void> {
  const child = spawn('bash', [script, ...cgroups], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: process.env.PATH, LAB_DIR: labDir },
  });
  const exited = once(child, 'exit');
  return async () => {
    child.stdin.end();
    const [status] = await exited;
    if (status !== 0) throw new Error(`The lab could not remove ${cgroups.join(', ')}`);
  };
}
