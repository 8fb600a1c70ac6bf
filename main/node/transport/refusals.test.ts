import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { folderWith } from '../../config/inventory/testing/files';
import { Bastions } from './bastions';
import { atBastion, connectionError } from './failures';
import { LoginPenalties } from './login-penalties';
import { PROXY_BASTION, Refusals } from './refusals';

beforeEach(
  () =>
    void vi.useFakeTimers({
      toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'],
    }),
);
afterEach(() => void vi.useRealTimers());

const { signal } = new AbortController();
setMaxListeners(0, signal);
const gate = (server: string, login = 'ops') => ({ server, login, isProxy: false });
const PROXY = { server: 'ssh gate', login: '', isProxy: true };

/** Logins that take 100 ms, and the seconds at which they began. */
function server(outcome: () => unknown) {
  const [start, tries] = [Date.now(), [] as number[]];
  const logIn = async () => {
    tries.push((Date.now() - start) / 1000);
    await new Promise((resolve) => setTimeout(resolve, 100));
    const result = outcome();
    if (result instanceof Error) throw result;
    return result;
  };
  return { tries, logIn };
}

async function settle(logins: Promise<unknown>[]) {
  const results = Promise.all(logins.map((login) => login.catch(({ message }) => message)));
  await vi.runAllTimersAsync();
  return results;
}

test.each([() => connectionError('keyRefused'), () => connectionError('dropped')])(
  'a failed login waits from the third try on, and then shows that it was mended',
  async (failure) => {
    const refusals = new Refusals(new LoginPenalties());
    const { tries, logIn } = server(() => (tries.length < 5 ? failure() : 'in'));
    const results = [];
    for (let round = 0; round < 5; round++) {
      refusals.forget();
      results.push(...(await settle([refusals.pass([gate('n1')], signal, logIn)])));
    }
    expect(tries).toEqual([0, 0.1, 5.1, 10.1, 15.1]);
    expect(results).toEqual([...Array(4).fill(failure().message), 'in']);
  },
);

test('the commands of one data folder count together', async () => {
  const home = folderWith({});
  const { tries, logIn } = server(() => connectionError('keyRefused'));
  for (const name of ['n1', 'n1', 'n2', 'n1']) {
    const refusals = new Refusals(new LoginPenalties(home));
    await settle([refusals.pass([gate(name)], signal, logIn)]);
    refusals.close();
  }
  expect(tries).toEqual([0, 0.1, 0.2, 5.1]);
});

test('a node that is down costs nothing', async () => {
  const refusals = new Refusals(new LoginPenalties());
  const { tries, logIn } = server(() => connectionError('refused'));
  for (let round = 0; round < 4; round++) await settle([refusals.pass([gate('n1')], signal, logIn)]);
  expect(tries).toEqual([0, 0.1, 0.2, 0.3]);
});

describe('the nodes behind a proxy command', () => {
  const visitAll = (refusals, logIn) =>
    settle(
      Array.from({ length: 50 }, (_, index) => refusals.pass([gate(`n${index}`), PROXY], signal, logIn)),
    );

  test('share one refusal by its bastion, until the back-off ends or the admin reconnects', async () => {
    const refusals = new Refusals(new LoginPenalties());
    const { tries, logIn } = server(() => atBastion(PROXY_BASTION, connectionError('keyRefused')));
    expect(new Set(await visitAll(refusals, logIn))).toEqual(
      new Set(['bastion of the ProxyCommand: key refused']),
    );
    vi.advanceTimersByTime(140_000);
    await visitAll(refusals, logIn);
    expect(tries).toHaveLength(1);
    vi.advanceTimersByTime(20_000);
    await visitAll(refusals, logIn);
    refusals.forget();
    await visitAll(refusals, logIn);
    expect(tries).toHaveLength(3);
  });

  test('that were let through are stopped before they connect, once the bastion refuses', async () => {
    const refusals = new Refusals(new LoginPenalties());
    const { tries, logIn } = server(() =>
      tries.length === 1 ? 'in' : atBastion(PROXY_BASTION, connectionError('keyRefused')),
    );
    const oneAtATime = pLimit(1);
    await visitAll(refusals, (throwIfRefused) =>
      oneAtATime(async () => {
        await new Promise((resolve) => setTimeout(resolve, 10));
        throwIfRefused();
        return logIn();
      }),
    );
    expect(tries).toHaveLength(2);
  });

  test("all go ahead once one has got through, even to a node's own refusal", async () => {
    const { tries, logIn } = server(() => (tries.length === 1 ? connectionError('keyRefused') : 'in'));
    const results = await visitAll(new Refusals(new LoginPenalties()), logIn);
    expect(results).toEqual(['key refused', ...Array(49).fill('in')]);
    expect(tries).toEqual([0, ...Array(49).fill(0.1)]);
  });
});

test.each([
  ['refuses the login', () => connectionError('keyRefused'), 2],
  ['is down', () => connectionError('refused'), 30],
])('a jump host that %s has one back-off, however often its nodes try', async (_case, failure, expected) => {
  const connect = vi.fn(() => Promise.reject(failure()));
  const bastions = new Bastions(connect);
  const bastion = {
    target: { address: 'gate' },
    user: 'ops',
    hostName: 'gate',
    port: 22,
    via: null,
  } as never;
  for (let second = 0; second < 300; second += 10) {
    await expect(bastions.through(bastion)).rejects.toThrow(`bastion gate: ${failure().message}`);
    await vi.advanceTimersByTimeAsync(10_000);
  }
  expect(connect).toHaveBeenCalledTimes(expected);
});
