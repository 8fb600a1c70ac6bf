import { parseProcessId } from '../../../shared/process';

/** An identity without its host, and so the same however a console spells the node. */
export function processKeyOf(id: string): string {
  const identity = parseProcessId(id);
  return identity ? `${identity.bootId}:${identity.pid}:${identity.startTicks}` : id;
}
