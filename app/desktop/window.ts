import { join } from 'node:path';
import { app, BrowserWindow, nativeTheme, screen } from 'electron';
import { restartPacer } from './restart-pacer';
import { PAGE_URL } from './scheme';
import { readWindowState, writeWindowState } from './window-state';

export function createWindow(): BrowserWindow {
  const stateFile = join(app.getPath('userData'), 'window.json');
  const { bounds, maximized } = readWindowState(
    stateFile,
    screen.getAllDisplays().map(({ workArea }) => workArea),
  );
  const window = new BrowserWindow({
    ...bounds,
    minWidth: 1000,
    minHeight: 620,
    title: 'Rackwarden',
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0d0f13' : '#f4f5f7',
    webPreferences: {
      preload: join(import.meta.dirname, '../preload/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (maximized) window.maximize();
  window.on('close', () =>
    writeWindowState(stateFile, { bounds: window.getNormalBounds(), maximized: window.isMaximized() }),
  );

  function load(): void {
    // A load fails only if the window closes or crashes meanwhile, and a crash loads again.
    if (!window.isDestroyed()) window.loadURL(PAGE_URL).catch(() => undefined);
  }
  const nextReloadMs = restartPacer();
  window.webContents.on('render-process-gone', () => setTimeout(load, nextReloadMs()));
  load();
  return window;
}
