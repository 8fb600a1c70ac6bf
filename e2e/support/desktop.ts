import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron, test as base, type ElectronApplication, expect } from '@playwright/test';
import { ensureElectron, sandboxArgs } from '../../scripts/setup/electron';
import { ConsolePage } from '../pages/console';

export interface LaunchOptions {
  /** A data folder that outlives this launch. By default a new one, removed afterwards. */
  home?: string;
  env?: Record<string, string>;
}

/** The built desktop app, with the console's page objects. */
export class Desktop extends ConsolePage {
  private closed = false;

  private constructor(
    readonly electron: ElectronApplication,
    readonly home: string,
    private readonly scratch: string,
    ...page: ConstructorParameters<typeof ConsolePage>
  ) {
    super(...page);
  }

  /** `args` are TARGETS, `--policy` and `--read-only`, as on the command line. */
  static async launch(args: string[] = [], options: LaunchOptions = {}): Promise<Desktop> {
    const scratch = mkdtempSync(join(tmpdir(), 'rackwarden-desktop-'));
    const home = options.home ?? join(scratch, 'home');
    const electron = await _electron.launch({
      executablePath: ensureElectron().executable,
      // Without a GPU, Chromium would emulate one on the cores that the tests need.
      args: ['.', '--disable-gpu', ...sandboxArgs, ...args],
      env: { ...(process.env as Record<string, string>), RACKWARDEN_HOME: home, ...options.env },
    });
    const desktop = new Desktop(electron, home, scratch, await electron.firstWindow());
    // Tests share a display. Its own pointer would enter and leave this window as others open and close.
    await electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0]!.setIgnoreMouseEvents(true),
    );
    return desktop;
  }

  async resize(width: number, height: number): Promise<void> {
    await this.page.setViewportSize({ width, height });
  }

  /** A route, through the preload's bridge as the page would call it. */
  call(name: string, input: unknown): Promise<unknown> {
    return this.page.evaluate(`rackwarden.call(...${JSON.stringify([name, input])})`);
  }

  /** Clicks an item of the native menu, by its command's id. */
  async chooseFromMenu(id: string): Promise<void> {
    await this.electron.evaluate(
      ({ Menu }, item) => Menu.getApplicationMenu()!.getMenuItemById(item)!.click(),
      id,
    );
  }

  /** Playwright cannot work the system's file dialog, so the next one is answered with this file. */
  async pickInFileDialog(file: string): Promise<void> {
    await this.electron.evaluate(({ dialog }, path) => {
      dialog.showOpenDialog = () => Promise.resolve({ canceled: false, filePaths: [path] });
    }, file);
  }

  /** The name and text of the file that `start` exports. */
  async exported(start: () => Promise<unknown>): Promise<{ name: string; text: string }> {
    const saved = await this.electron.evaluateHandle(({ session }, folder) => {
      const name = new Promise<string>((resolve) =>
        session.defaultSession.once('will-download', (_event, item) => {
          item.setSavePath(`${folder}/${item.getFilename()}`);
          item.once('done', () => resolve(item.getFilename()));
        }),
      );
      return { name };
    }, this.scratch);
    await start();
    const name = await saved.evaluate((download) => download.name);
    return { name, text: readFileSync(join(this.scratch, name), 'utf8') };
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    await this.electron.close();
    rmSync(this.scratch, { recursive: true, force: true });
  }
}

/** `launch` closes what it opened when the test ends, and fails the test if a page threw or broke its CSP. */
export const test = base.extend<{ launch: typeof Desktop.launch }>({
  launch: async ({}, use) => {
    const opened: Desktop[] = [];
    await use(async (...args) => {
      const desktop = await Desktop.launch(...args);
      opened.push(desktop);
      return desktop;
    });
    for (const desktop of opened) await desktop.close();
    expect(opened.flatMap(({ errors }) => errors)).toEqual([]);
  },
});

export { expect };
