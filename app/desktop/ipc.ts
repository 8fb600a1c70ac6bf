import { type BrowserWindow, ipcMain } from 'electron';
import type { Reply } from '../../shared/contract/route';
import { type Bridge, CALL_CHANNEL, COMMAND_CHANNEL, type MenuCommand } from '../../shared/ipc';
import { PAGE_URL } from './scheme';

function refusal(code: 'unavailable' | 'bad-input', message: string): string {
  return JSON.stringify({ ok: false, code, message } satisfies Reply<never>);
}

/** Answers the console's own page in its own window, and no other frame. */
export function answerCalls(window: BrowserWindow, dispatch: Bridge['callForJson']): void {
  ipcMain.handle(CALL_CHANNEL, async ({ senderFrame }, name: unknown, input: unknown): Promise<string> => {
    const trusted =
      !window.isDestroyed() &&
      senderFrame === window.webContents.mainFrame &&
      senderFrame.url.split('#')[0] === PAGE_URL;
    if (!trusted) return refusal('unavailable', 'Only the console’s window may call the engine');
    if (typeof name !== 'string') return refusal('bad-input', 'A route’s name is text');
    return dispatch(name, input);
  });
}

export function sendCommand(window: BrowserWindow, command: MenuCommand): void {
  window.webContents.send(COMMAND_CHANNEL, command);
}
