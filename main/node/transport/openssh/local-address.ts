import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import type { Destination } from '../config/destination';

/** ssh does not tell which address it connects from. Connecting a UDP socket asks the routes, and sends nothing. */
export async function localAddressTowards({ hostName, port, settings }: Destination): Promise<string | null> {
  const bound = settings.get('bindaddress');
  if (bound !== null || settings.enabled('bindinterface')) return bound;
  const wanted = { inet: 4, inet6: 6 }[settings.get('addressfamily') ?? ''];
  const found = await lookup(hostName, { family: wanted }).catch(() => null);
  if (!found) return null;
  const socket = createSocket(found.family === 6 ? 'udp6' : 'udp4');
  try {
    socket.connect(port, found.address);
    await once(socket, 'connect');
    return socket.address().address;
  } catch {
    return null;
  } finally {
    socket.close();
  }
}
