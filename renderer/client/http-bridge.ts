import type { Reply } from '../../shared/contract/route';
import type { Bridge } from '../../shared/ipc';
import { currentToken, listenForToken, noteAnswer } from './token';

const DESKTOP_ONLY: Reply<never> = {
  ok: false,
  code: 'unavailable',
  message: 'Only the desktop app can do this',
};

export function createHttpBridge(): Bridge {
  listenForToken();
  return {
    async callForJson(name, input) {
      if (name.startsWith('desktop.')) return JSON.stringify(DESKTOP_ONLY);
      const response = await fetch(`api/${name}`, {
        method: 'POST',
        headers: { Authorization: `Bearer ${currentToken()}`, 'Content-Type': 'application/json' },
        body: JSON.stringify(input),
      });
      noteAnswer(response.status === 401);
      return response.text();
    },
    // A browser has no native menu to listen to.
    onCommand: () => undefined,
  };
}
