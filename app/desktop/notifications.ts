import { setTimeout as delay } from 'node:timers/promises';
import { type BrowserWindow, Notification } from 'electron';
import type { Call } from '../../shared/contract';
import { sendCommand } from './ipc';
import { RogueNews } from './rogue-news';

const INTERVAL_MS = 5000;
const MOST_GROUPS = 500;

/** Runs beside the page and not in it, since a hidden page stops polling. Ends when the window does. */
export async function notifyOfRogues(window: BrowserWindow, call: Call): Promise<void> {
  const news = new RogueNews();
  // Held, or it would be collected before it can be clicked.
  let notification: Notification | undefined;
  for (;;) {
    await delay(INTERVAL_MS);
    const [session, inbox] = await Promise.all([
      call('session.get', {}),
      call('rogues.inbox', { limit: MOST_GROUPS }),
    ]);
    if (window.isDestroyed()) return;
    if (!session.ok || !inbox.ok || session.value.cluster === null) continue;

    const { cluster } = session.value;
    const content = news.consider({
      cluster,
      groups: inbox.value.rows,
      watched: window.isFocused(),
      now: performance.now(),
    });
    if (content === null) continue;
    notification?.close();
    notification = new Notification(content).on('click', () => {
      window.show();
      sendCommand(window, 'go.rogues');
    });
    notification.show();
  }
}
