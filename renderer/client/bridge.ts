import type { Reply } from '../../shared/contract/route';
import { messageOf } from '../../shared/errors';
import type { Bridge } from '../../shared/ipc';
import { viewedCluster } from '../state/navigation';
import { createHttpBridge } from './http-bridge';
import type { Input, Output, RouteName } from './routes';

declare global {
  interface Window {
    rackwarden?: Bridge;
  }
}

/** The one place that knows whether this page is in the desktop app or a browser. */
export const bridge: Bridge = window.rackwarden ?? createHttpBridge();

/** A request that names no cluster is for the one on show. */
export function forCluster<Name extends RouteName>(
  cluster: string | undefined,
  name: Name,
  input: Input<Name>,
): Input<Name> {
  const takesCluster = name === 'session.get' || !/^(session|desktop)\./.test(name);
  return takesCluster && cluster !== undefined ? { ...input, cluster: input.cluster ?? cluster } : input;
}

/** Never rejects: a lost engine is a reply like any other failure. */
export function call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<Reply<Output<Name>>> {
  return callAsGiven(name, forCluster(viewedCluster(), name, input));
}

export async function callAsGiven<Name extends RouteName>(
  name: Name,
  input: Input<Name>,
): Promise<Reply<Output<Name>>> {
  try {
    return JSON.parse(await bridge.callForJson(name, input)) as Reply<Output<Name>>;
  } catch (error) {
    return { ok: false, code: 'unavailable', message: `The engine does not answer (${messageOf(error)})` };
  }
}
