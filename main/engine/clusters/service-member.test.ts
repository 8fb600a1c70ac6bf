import { expect, onTestFinished, test } from 'vitest';
import { CONTRACT_VERSION } from '../../../shared/contract/session';
import { finish, pass, useFakeTime } from '../testing/fake-time';
import { Notices } from './notices';
import { ServiceMember } from './service-member';

const CALLER = { operator: 'u1500', role: 'viewer', user: null };

const saved = (name: string, kind = 'hosts') => ({ id: name, name, spec: { name, targets: { kind } } });
const SESSION = { contractVersion: CONTRACT_VERSION, cluster: saved('theirs'), notices: [] };

/** A service that says `session` of itself, and echoes any other request. */
function memberOf(session: object, cluster?: string) {
  onTestFinished(useFakeTime());
  const service = { isSilent: false, refusal: null };
  const attachment = {
    dispatch: (name, input, { signal, caller } = {}) =>
      service.isSilent
        ? new Promise((resolve) =>
            signal?.addEventListener('abort', () =>
              resolve({ ok: false, code: 'unavailable', message: 'aborted' }),
            ),
          )
        : Promise.resolve(
            name === 'session.get'
              ? { ok: true, value: session }
              : (service.refusal ?? { ok: true, value: { input, caller } }),
          ),
    close: async () => {},
  };
  const member = new ServiceMember(
    saved('beta', 'service'),
    { attachment, cluster, notices: new Notices(() => {}) },
    true,
  );
  onTestFinished(() => member.close());
  return { service, ask: () => finish(member.dispatch('fleet.summary', {}, CALLER)) };
}

test.each([
  [
    'the first release',
    { cluster: saved('theirs') },
    undefined,
    'version 1 of the routes where 2 is needed; upgrade it',
  ],
  [
    'one of several clusters',
    { ...SESSION, clusters: ['a', 'b'] },
    undefined,
    'name one of a, b as serviceCluster',
  ],
  ['one without that cluster', SESSION, 'gamma', 'has no cluster gamma, but theirs'],
  [
    'one that passes it on',
    { ...SESSION, cluster: saved('theirs', 'service') },
    undefined,
    'name the one that watches it',
  ],
])('a service that is %s gets no request', async (_what, session, cluster, message) => {
  expect(await memberOf(session, cluster).ask()).toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining(message),
  });
});

test('a newer service gets the request, with its cluster and the caller', async () => {
  const { ask } = memberOf(
    { ...SESSION, contractVersion: CONTRACT_VERSION + 1, clusters: ['a', 'theirs'] },
    'theirs',
  );
  expect(await ask()).toEqual({ ok: true, value: { input: { cluster: 'theirs' }, caller: CALLER } });
});

test('the release before gets the request, and what it lacks brings the advice to upgrade', async () => {
  const { service, ask } = memberOf({ ...SESSION, contractVersion: 2 });
  expect(await ask()).toMatchObject({ ok: true });
  service.refusal = { ok: false, code: 'bad-input', message: 'No such route; GET /api lists them.' };
  expect(await ask()).toMatchObject({ ok: false, message: expect.stringContaining('upgrade it') });
});

test('a service that falls silent is out of reach, holds up no later reply, and comes back', async () => {
  const { service, ask } = memberOf(SESSION);
  await ask();
  service.isSilent = true;
  expect(await ask()).toMatchObject({ code: 'unavailable' });
  const askedAt = Date.now();
  expect([await ask(), Date.now()]).toMatchObject([
    { message: expect.stringContaining('did not answer') },
    askedAt,
  ]);
  service.isSilent = false;
  await pass(11);
  expect(await ask()).toMatchObject({ ok: true });
});
