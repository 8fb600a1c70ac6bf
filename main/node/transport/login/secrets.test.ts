import { afterEach, expect, test, vi } from 'vitest';
import { Secrets } from './secrets';

afterEach(() => vi.useRealTimers());

function site(label: string, accepts: (node: string) => boolean) {
  const ask = vi.fn(async () => ['answer']);
  const secrets = new Secrets(ask);
  const tried: string[] = [];
  const logIn = async (node: string) => {
    const use = secrets.begin(node);
    try {
      await use.answer({ title: 'nodes', fields: [{ label, echo: false }] });
      tried.push(node);
      await Promise.resolve();
      use.finish(accepts(node) ? 'accepted' : 'refused');
    } catch {
      use.finish('refused');
    }
  };
  return { ask, secrets, tried, logIn, logInAll: (...nodes: string[]) => Promise.all(nodes.map(logIn)) };
}

test('a code that is good for one use is refused once, not once a node', async () => {
  const { ask, tried, logInAll } = site('Verification code:', (node) => node === 'n1');
  await logInAll('n1', 'n2', 'n3', 'n4');
  expect(tried).toEqual(['n1', 'n2']);
  expect(ask).toHaveBeenCalledTimes(1);
});

test('a password that has stopped working is given up after two refusals', async () => {
  const { tried, logIn, logInAll } = site('Password:', (node) => node === 'n1');
  await logIn('n1');
  await logIn('n2');
  await logInAll('n3', 'n4', 'n5');
  expect(tried).toEqual(['n1', 'n2', 'n3']);
});

test.each([
  ['Verification code:', 2],
  ['Password:', 1],
])('a minute later, "%s" has been asked %i times', async (label, times) => {
  vi.useFakeTimers();
  const { ask, logIn } = site(label, () => true);
  await logIn('n1');
  vi.advanceTimersByTime(60_000);
  await logIn('n2');
  expect(ask).toHaveBeenCalledTimes(times);
});

test('a password is asked for once, even if each node names itself in the question', async () => {
  const { ask, secrets } = site('', () => true);
  for (const node of ['n1', 'n2']) {
    const use = secrets.begin(node);
    await use.answer({
      title: 'nodes',
      note: node,
      fields: [{ label: `Password for u2001@${node}:`, echo: false }],
    });
    use.finish('accepted');
  }
  expect(ask).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ title: 'nodes: n1' }));
});

test('if the link drops while a password is on trial, the next node tries it', async () => {
  const { secrets, tried, logIn } = site('Password:', () => true);
  const first = secrets.begin('n1');
  await first.answer({ title: 'nodes', fields: [{ label: 'Password:', echo: false }] });
  const second = logIn('n2');
  first.finish('cut-off');
  await second;
  expect(tried).toEqual(['n2']);
});
