import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Link } from './link';

const REQUEST = { files: 'fast', inspect: [], read: null };

async function openLink(banner = '') {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  let exit!: (code: number | null) => void;
  const shell = {
    stdin,
    stdout,
    stderr,
    exited: new Promise<number | null>((resolve) => (exit = resolve)),
    close() {},
  };
  const link = new Link({ openShell: () => Promise.resolve(shell) }, 60, new AbortController().signal);
  await turn();
  const heard = () => String(stdin.read() ?? '');
  const marker = /^marker='?([@\w]+)/m.exec(heard())![1];
  const say = async (text: string, stream = stdout) => {
    stream.write(text.replaceAll('@', marker!));
    await turn();
  };
  await say(`${banner}\n@ hello\ni boot b\n@ ready\n`);
  return { link, say, heard, exit, stderr, facts: await link.ready };
}

it('ignores a banner, even one that looks like facts', async () => {
  expect((await openLink('i boot forged\nWelcome')).facts).toEqual(['boot b']);
});

it('asks for a full frame first and deltas after, and ignores a repeated frame', async () => {
  const { link, say, heard } = await openLink();
  const first = link.sample(REQUEST);
  await say('@ begin 1 full 5.5\nx 1\n@ end 1\n@ begin 1 full 5.5\nx 1\n@ end 1\n');
  expect(await first).toEqual({ number: 1, full: true, uptime: 5.5, lines: ['x 1'] });
  const second = link.sample({ files: 'slow', inspect: [7, 8], read: null });
  await say('@ begin 1 full 5.5\nx 1\n@ end 1\n@ begin 2 delta 7\nx 2\n@ end 2\n');
  expect((await second).lines).toEqual(['x 2']);
  expect(heard()).toBe('sample 1 full fast\nsample 2 delta slow 7 8\n');
});

it('asks for a full frame after a gap, and takes no delta in its place', async () => {
  const { link, say, heard } = await openLink();
  const frame = link.sample(REQUEST);
  await say('@ begin 9 delta 1\n@ end 9\n');
  await say('@ begin 2 delta 2\n@ end 2\n');
  await say('@ begin 3 full 3\n@ end 3\n');
  expect((await frame).number).toBe(3);
  expect(heard()).toBe('sample 1 full fast\nsample 2 full fast\nsample 3 full fast\n');
});

it('drops a frame that the sampler did not finish, and gives the new sampler its watches', async () => {
  const { link, say, heard } = await openLink();
  link.watch(1, { path: '/a b', keys: ['k'], pace: 'slow' });
  const frame = link.sample(REQUEST);
  heard();
  await say('@ begin 1 full 1\nx 1\n@ ready\n');
  expect(heard()).toBe('watch 1 slow k /a b\nsample 2 full fast\n');
  await say('@ begin 2 full 2\n@ end 2\n');
  expect((await frame).lines).toEqual([]);
});

it.each([
  ['256 KiB', 'x'.repeat(300_000)],
  ['64 MiB', `@ begin 1 full 1\n${`${'x'.repeat(100_000)}\n`.repeat(700)}`],
  ['starting over', '@ ready\n'.repeat(30)],
])('gives up on a node past the limit: %s', async (cause, text) => {
  const { link, say } = await openLink();
  const refused = expect(link.sample(REQUEST)).rejects.toThrow(cause);
  await say(text);
  await refused;
});

it("gives the shell's last words as the cause of its end", async () => {
  const { link, say, exit, stderr } = await openLink();
  await say('sh: cannot fork\n', stderr);
  exit(2);
  await expect(link.sample(REQUEST)).rejects.toThrow('the collector ended with status 2: sh: cannot fork');
});
