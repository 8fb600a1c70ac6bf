import type { Reply } from '../../../shared/contract/route';
import { InputError, messageOf } from '../../../shared/errors';
import type { Ask } from '../../../shared/prompt';
import { parseHosts } from '../../config/inventory/inventory';
import { checkTransportFiles, createTransport } from '../../node/transport/create-transport';
import { isRefusal } from '../../node/transport/refusals';
import type { Connection } from '../../node/transport/transport';
import { chooseService, type ServiceChoice } from './choose-service';
import type { SendOptions, ServiceClient } from './service-client';

export interface AttachOptions extends ServiceChoice {
  /** Where the service runs, as `[user@]host[:port]`. */
  host: string;
  sshConfig?: string;
  ask: Ask;
}

/** A running `serve`, in place of an engine of one's own. */
export interface Attachment {
  /** Never rejects, and never sends a request twice. After a failure, a later call finds the service again. */
  dispatch(name: string, input: unknown, options?: SendOptions): Promise<Reply<unknown>>;
  /** Logs in, where that is needed. */
  find?(): Promise<unknown>;
  close(): Promise<void>;
}

const RETRY_PAUSE_MS = 3000;
/** Refused logins in quick succession get an address banned. */
const REFUSED_PAUSE_MS = 150_000;

/** Rejects unless the service answers. */
export async function attach(options: AttachOptions): Promise<Attachment> {
  const attachment = overSsh(options);
  try {
    await attachment.find();
    return attachment;
  } catch (error) {
    await attachment.close();
    throw new Error(`Cannot attach to ${attachment.host}: ${messageOf(error)}`, { cause: error });
  }
}

/** It connects at the first call. */
export function overSsh({
  host: address,
  sshConfig,
  ask,
  ...choice
}: AttachOptions): Attachment & { host: string; find(): Promise<unknown> } {
  const [host, ...others] = parseHosts(address);
  if (!host || others.length > 0) throw new InputError('Give the one host on which `rackwarden serve` runs.');

  checkTransportFiles({ kind: 'auto', sshConfig });
  const transport = createTransport({ kind: 'auto', sshConfig, ask });
  const closing = new AbortController();
  let connection: Connection | null = null;
  let service: Promise<ServiceClient> | null = null;

  // The SSH connection outlives a restart of the service, so that no code is asked for again.
  const locate = async (): Promise<ServiceClient> => {
    if (!connection) {
      connection = await transport.connect(host, closing.signal);
      void connection.closed.then(() => (connection = null));
    }
    const client = await chooseService(connection, choice);
    choice.cluster ??= client.cluster;
    return client;
  };

  const currentService = (): Promise<ServiceClient> =>
    (service ??= locate().catch((error: unknown) => {
      // Every view polls; until the pause is over, they all get this failure.
      setTimeout(() => (service = null), isRefusal(error) ? REFUSED_PAUSE_MS : RETRY_PAUSE_MS).unref();
      throw error;
    }));

  const send = async (name: string, input: unknown, options?: SendOptions): Promise<Reply<unknown>> => {
    closing.signal.throwIfAborted();
    const used = currentService();
    const client = await used;
    try {
      return await client.send(name, input, options);
    } catch (error) {
      if (service === used) service = null;
      throw error;
    }
  };

  const close = async (): Promise<void> => {
    closing.abort();
    connection?.close();
    await transport.close();
  };

  return {
    host: host.name,
    find: currentService,
    dispatch: (name, input, options) =>
      send(name, input, options).catch((error: unknown) => ({
        ok: false,
        code: 'unavailable',
        message: `No answer from the service on ${host.name}: ${messageOf(error)}`,
      })),
    close,
  };
}
