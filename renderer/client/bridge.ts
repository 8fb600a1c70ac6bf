import type { Reply } from '../../shared/contract/route';
import { messageOf } from '../../shared/errors';
import type { Bridge } from '../../shared/ipc';
import { createHttpBridge } from './http-bridge';
import type { Input, Output, RouteName } from './routes';

declare global {
  interface Window {
    rackwarden?: Bridge;
  }
}

/** The one place that knows whether this page is in the desktop app or a browser. */
export const bridge: Bridge = window.rackwarden ?? createHttpBridge();

/** Never rejects: a lost engine is a reply like any other failure. */
export async function call<Name extends RouteName>(
  name: Name,
  input: Input<Name>,
): Promise<Reply<Output<Name>>> {
  try {
    return JSON.parse(await bridge.callForJson(name, input)) as Reply<Output<Name>>;
  } catch (error) {
    return { ok: false, code: 'unavailable', message: `The engine does not answer (${messageOf(error)})` };
  }
}
