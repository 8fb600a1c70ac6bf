import { messageOf } from '../../../shared/errors';
import type { Connection } from '../../node/transport/transport';
import { findServices } from './find-services';
import { createServiceClient, type ServiceClient } from './service-client';

export interface ServiceChoice {
  /** The service's data folder. Default: the login's own, and /var/lib/rackwarden. */
  remoteHome?: string;
  /** The cluster's name; needed only where the host serves several. */
  cluster?: string;
}

const PROBE_TIMEOUT_MS = 20_000;

/** The one running service that fits the choice. */
export async function chooseService(connection: Connection, choice: ServiceChoice): Promise<ServiceClient> {
  const { login, announcements } = await findServices(connection, choice.remoteHome ?? '');
  const candidates = announcements
    .filter(({ cluster, clusters = [] }) => [undefined, cluster, ...clusters].includes(choice.cluster))
    .map((announcement) => createServiceClient(connection, announcement, login));
  if (candidates.length === 0) {
    throw new Error(
      `${login} finds no running \`rackwarden serve\` in ${choice.remoteHome ?? 'the usual data folders'}. ` +
        "Start one or give its data folder; another account's needs --share-with-group.",
    );
  }

  const probes = await Promise.allSettled(
    candidates.map((client) =>
      client.send('session.get', {}, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }),
    ),
  );
  const running = candidates.filter((_client, index) => probes[index]?.status === 'fulfilled');
  const clusters = new Set(running.map(({ cluster }) => cluster));
  if (clusters.size > 1)
    throw new Error(`It serves several clusters; name one of: ${[...clusters].join(', ')}.`);
  if (running[0]) return running[0];

  const cause = messageOf(probes.find((probe) => probe.status === 'rejected')?.reason);
  throw new Error(`\`rackwarden serve\` has ended, or sshd does not allow TCP forwarding (${cause}).`);
}
