import { printable } from '../../../../shared/format';
import type { FleetNode } from '../../../fleet/fleet';
import { ReapChannel } from '../../reap/channel';

/** Writes to the user's terminals and the node's syslog, where the login may. Hooks hear of it either way. */
export async function tellUser(node: FleetNode, uid: number, lines: string[]): Promise<void> {
  const { connection, snapshot } = node;
  if (!connection || !snapshot) return;
  const channel = await ReapChannel.open(connection, snapshot.facts.bootId).catch(() => null);
  if (!channel) return;
  const text = ['', ...lines, ''].map((line) => printable(line).replaceAll('\\', '\\\\')).join('\\r\\n');
  channel.log(`told uid ${uid}: ${lines.join(' ')}`);
  await channel.ask(`tell ${uid} ${text}`).catch(() => {});
  await channel.close();
}
