import type { Socket } from 'node:net';
import ssh2, { type AuthContext, type Connection, type ParsedKey, type ServerChannel } from 'ssh2';
import { messageOf } from '../../shared/errors';
import type { ScheduledNode } from './batch-system';
import type { SimulatedCluster } from './cluster';
import { serveShell } from './shell';

function holdsKey(context: AuthContext, key: ParsedKey): boolean {
  if (context.method !== 'publickey' || !context.key.data.equals(key.getPublicSSH())) return false;
  // Without a signature the client only asks whether this key would do.
  if (context.signature === undefined || context.blob === undefined) return true;
  return key.verify(context.blob, context.signature, context.hashAlgo) === true;
}

async function runChannel(
  channel: ServerChannel,
  cluster: SimulatedCluster,
  plan: ScheduledNode,
): Promise<void> {
  channel.on('error', () => channel.destroy());
  const status = await serveShell(channel, cluster, plan).catch((error: unknown) => {
    if (channel.writable) channel.stderr.write(`${messageOf(error)}\n`);
    return 1;
  });
  channel.exit(status);
  channel.end();
}

function serveClient(client: Connection, cluster: SimulatedCluster, clientKey: ParsedKey): void {
  client.on('error', () => client.end());
  client.on('authentication', (context) => {
    const plan = cluster.plans.get(context.username);
    if (plan === undefined || !holdsKey(context, clientKey)) return context.reject(['publickey']);
    client.removeAllListeners('session').on('session', (acceptSession) => {
      acceptSession().on('exec', (accept) => void runChannel(accept(), cluster, plan));
    });
    context.accept();
  });
}

/** One server stands for every node: the login name says which. The result takes each new socket. */
export function createSshServer(
  cluster: SimulatedCluster,
  hostPrivateKey: string,
  clientPublicKey: string,
): (socket: Socket) => void {
  const clientKey = ssh2.utils.parseKey(clientPublicKey);
  if (clientKey instanceof Error) throw clientKey;
  const server = new ssh2.Server({ hostKeys: [hostPrivateKey] }, (client) =>
    serveClient(client, cluster, clientKey),
  );
  return (socket) => server.injectSocket(socket);
}
