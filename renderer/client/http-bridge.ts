import type { Reply } from '../../shared/contract/route';
import type { Bridge } from '../../shared/ipc';

const TOKEN_KEY = 'rackwarden.token';
const DESKTOP_ONLY: Reply<never> = {
  ok: false,
  code: 'unavailable',
  message: 'Only the desktop app can do this',
};

/** The token arrives in the fragment, which no server or log sees, and then leaves the address bar. */
function takeToken(): string {
  const offered = new URLSearchParams(location.hash.slice(1)).get('token');
  if (offered !== null) {
    sessionStorage.setItem(TOKEN_KEY, offered);
    history.replaceState(null, '', location.pathname);
  }
  return sessionStorage.getItem(TOKEN_KEY) ?? '';
}

export function createHttpBridge(): Bridge {
  return {
    async callForJson(name, input) {
      if (name.startsWith('desktop.')) return JSON.stringify(DESKTOP_ONLY);
      const response = await fetch(`api/${name}`, {
        method: 'POST',
        headers: { Authorization: `Bearer ${takeToken()}`, 'Content-Type': 'application/json' },
        body: JSON.stringify(input),
      });
      return response.text();
    },
    // A browser has no native menu to listen to.
    onCommand: () => undefined,
  };
}
