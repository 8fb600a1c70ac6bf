import type { Reply } from '../../shared/contract/route';
import type { Bridge } from '../../shared/ipc';
import { currentToken, listenForToken, noteAnswer } from './token';

const DESKTOP_ONLY: Reply<never> = {
  ok: false,
  code: 'unavailable',
  message: 'Only the desktop app can do this',
};

/** What is not JSON comes from a proxy in between. */
function fromProxy({ status, type }: Response): Reply<never> {
  const message =
    type === 'opaqueredirect' || status === 401 || status === 403
      ? 'Your sign-in has ended; reload the page to sign in again'
      : `The proxy answers ${status}; the service may be down`;
  return { ok: false, code: 'unavailable', message };
}

export function createHttpBridge(): Bridge {
  listenForToken();
  return {
    async callForJson(name, input) {
      if (name.startsWith('desktop.')) return JSON.stringify(DESKTOP_ONLY);
      const token = currentToken();
      const response = await fetch(`api/${name}`, {
        method: 'POST',
        // Without a token, the header is left to the browser, which may have a password for the proxy.
        headers: { ...(token && { Authorization: `Bearer ${token}` }), 'Content-Type': 'application/json' },
        redirect: 'manual',
        body: JSON.stringify(input),
      });
      if (!response.headers.get('Content-Type')?.includes('json')) return JSON.stringify(fromProxy(response));
      noteAnswer(response.status === 401);
      return response.text();
    },
    // A browser has no native menu to listen to.
    onCommand: () => undefined,
  };
}
