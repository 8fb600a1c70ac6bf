import { setTimeout as sleep } from 'node:timers/promises';
import { defaultHome } from '../../main/config/site/home';
import type { Attachment } from '../../main/engine/attach/attach';
import { localServices } from '../../main/engine/attach/local-services';
import { overHttp } from '../../main/engine/attach/over-http';
import { localOperator } from '../../main/engine/operator';
import type { EpilogReport, EpilogRequest } from '../../shared/contract/epilog';
import type { Session } from '../../shared/contract/session';
import { messageOf } from '../../shared/errors';

export interface ServiceOptions {
  cluster?: string;
  service?: string;
  tokenFile?: string;
  /** Seconds from the start of this process. */
  timeout: number;
}

const SYSTEM_HOME = '/var/lib/rackwarden';
/** A service that is stopped or stuck still takes connections. */
const GREETING_MS = 5000;
/** The service answers this much early, so that what it has done so far still arrives. */
const REPLY_MARGIN_MS = 500;
const TOO_MANY_REQUESTS = /^More than \d+ requests in a second/;

/** `until` is on the clock of `performance`. The input is made anew for each attempt. */
async function ask<Value>(
  service: Attachment,
  name: string,
  input: () => object,
  until: number,
): Promise<Value> {
  // A role can only take from the token's own.
  const caller = { operator: localOperator(), role: 'admin', user: null } as const;
  for (;;) {
    const signal = AbortSignal.timeout(Math.max(1, Math.ceil(until - performance.now())));
    const reply = await service.dispatch(name, input(), { signal, caller });
    if (reply.ok) return reply.value as Value;
    if (signal.aborted) throw new Error('the service did not answer in time');
    // Many jobs have ended at once.
    const pauseMs = 500 + Math.random() * 1000;
    if (!TOO_MANY_REQUESTS.test(reply.message) || performance.now() + pauseMs > until)
      throw new Error(reply.message);
    await sleep(pauseMs);
  }
}

/** One that is too busy to say which clusters it has is alive, and is given all of the time. */
function greet(service: Attachment, deadline: number): Promise<Session> {
  return ask<Session>(
    service,
    'session.get',
    () => ({}),
    Math.min(deadline, performance.now() + GREETING_MS),
  ).catch(async (error: unknown) => {
    if (!TOO_MANY_REQUESTS.test(messageOf(error))) throw error;
    return ask<Session>(service, 'session.get', () => ({}), deadline);
  });
}

async function candidates({ service, tokenFile }: ServiceOptions): Promise<Attachment[]> {
  if (service !== undefined) return [overHttp(service, tokenFile, defaultHome())];
  const homes = [...new Set([defaultHome(), ...(process.env.RACKWARDEN_HOME ? [] : [SYSTEM_HOME])])];
  const found = await localServices(homes);
  if (found.length > 0) return found;
  throw new Error(
    `no \`rackwarden serve\` is announced in ${homes.join(' or ')}; another account's needs --share-with-group`,
  );
}

/** Job ids repeat from cluster to cluster, so it never guesses between two. */
async function choose(
  options: ServiceOptions,
  deadline: number,
): Promise<{ service: Attachment; cluster?: string }> {
  const greetings = await Promise.allSettled(
    (await candidates(options)).map(async (service) => ({
      service,
      session: await greet(service, deadline),
    })),
  );
  const running = greetings.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
  if (running.length === 0) throw greetings.find((each) => each.status === 'rejected')?.reason;
  const offers = running
    .toSorted((a, b) => Number(a.session.readOnly) - Number(b.session.readOnly))
    .flatMap(({ service, session: { clusters, cluster } }) =>
      (clusters ?? [cluster?.spec.name ?? cluster?.name ?? '']).map((name) => ({
        service,
        name,
        cluster: clusters && name,
      })),
    );
  const names = new Set(offers.map(({ name }) => name));
  const wanted = options.cluster ?? (names.size === 1 ? [...names][0] : process.env.SLURM_CLUSTER_NAME);
  const offer = offers.find(({ name }) => name.toLowerCase() === wanted?.toLowerCase());
  if (offer) return offer;
  throw new Error(`give --cluster, with one of: ${[...names].join(', ')}`);
}

/** Rejects if no service gives a report in time. */
export async function callEpilog(
  request: Omit<EpilogRequest, 'seconds'>,
  options: ServiceOptions,
): Promise<EpilogReport> {
  const deadline = options.timeout * 1000;
  const { service, cluster } = await choose(options, deadline);
  const seconds = (): number => Math.max(0, deadline - performance.now() - REPLY_MARGIN_MS) / 1000;
  return ask(service, 'epilog.run', () => ({ ...request, cluster, seconds: seconds() }), deadline);
}
