import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { waitFor } from '../lab';

export type Served = Awaited<ReturnType<typeof whenServing>>;

/** Waits for a `rackwarden serve` to print its address, and gives a client of its API. */
export async function whenServing(child: ChildProcessWithoutNullStreams) {
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const [url, origin, token] = await waitFor("serve's address", () => {
    if (child.exitCode !== null) throw new Error(`serve ended:\n${output}`);
    return /(http:\/\/127\.0\.0\.1:\d+)\/#token=([\w-]+)/.exec(output);
  });
  const headers = { authorization: `Bearer ${token}` };
  const post = (route: string, input: object = {}) =>
    fetch(`${origin}/api/${route}`, { method: 'POST', headers, body: JSON.stringify(input) });
  return {
    url,
    origin: origin!,
    headers,
    post,
    output: () => output,
    async ask(this: void, route: string, input: object = {}) {
      const reply = JSON.parse(await (await post(route, input)).text());
      if (!reply.ok) throw new Error(`${route}: ${reply.message}`);
      return reply.value;
    },
    /** Gives the exit code. */
    async stop(): Promise<number | null> {
      child.kill();
      await exited;
      return child.exitCode;
    },
  };
}
