import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Desktop, expect, test } from '../support/desktop';

const DEMO = ['--demo', '--demo-nodes', '6'];
const WATCHING = /on [1-6] of 6 nodes/;

function enginePid(app: Desktop): Promise<number | undefined> {
  return app.electron.evaluate(
    ({ app: self }) => self.getAppMetrics().find(({ name }) => name === 'Rackwarden engine')?.pid,
  );
}

/** Through the main process, since Playwright gives up a page that has crashed. */
function windowText(app: Desktop): Promise<string> {
  return app.electron.evaluate(({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0]!;
    return webContents.isCrashed() || webContents.isLoading()
      ? ''
      : webContents.executeJavaScript('document.body.innerText');
  });
}

test('the window is sandboxed, stays on its page, and alone may call the engine', async ({ launch }) => {
  const app = await launch();
  await expect(app.firstRun.heading).toBeVisible();
  expect(await app.call('desktop.chooseFile', { purpose: 'anything' })).toMatchObject({ code: 'bad-input' });
  expect(await app.call('constructor', {})).toMatchObject({ code: 'bad-input' });

  const seen = await app.page.evaluate(async () => {
    document.head.append(
      Object.assign(document.createElement('script'), { text: 'window.inlineRan = true' }),
    );
    return {
      globals: ['require', 'process', 'inlineRan'].filter((name) => name in window),
      bridge: Object.keys(window.rackwarden),
      popup: window.open('about:blank'),
      permission: await Notification.requestPermission(),
    };
  });
  expect(seen).toEqual({
    globals: [],
    bridge: ['call', 'callForJson', 'onCommand'],
    popup: null,
    permission: 'denied',
  });
  expect(app.errors.splice(0)).toEqual([expect.stringContaining('Content Security Policy')]);

  const other = await app.electron.evaluate(async ({ app: self, BrowserWindow, net }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0]!;
    const prevented = new Promise((resolve) =>
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
    );
    await webContents.executeJavaScript('location.href = "rackwarden://console/elsewhere.html"; 0');

    const second = new BrowserWindow({
      show: false,
      webPreferences: { preload: `${self.getAppPath()}/dist/preload/preload.cjs` },
    });
    await second.loadURL(webContents.getURL());
    const reply = await second.webContents.executeJavaScript('rackwarden.call("session.get", {})');
    second.destroy();
    const outside = await net.fetch('rackwarden://console/..%2Fdesktop/main.js');
    return { prevented: await prevented, answered: reply.ok, outside: outside.status };
  });
  expect(other).toEqual({ prevented: true, answered: false, outside: 404 });
});

test('a silent engine shows as stale; a crashed engine or window comes back with the cluster open', async ({
  launch,
}) => {
  const app = await launch(DEMO);
  await expect(app.statusBar).toContainText(WATCHING);

  const first = (await enginePid(app))!;
  process.kill(first, 'SIGSTOP');
  try {
    await expect(app.main).toContainText('What you see is stale');
    await expect(app.statusBar).toContainText('Last known');
  } finally {
    process.kill(first, 'SIGKILL');
  }
  await expect(app.main).toContainText('The engine stopped');
  await expect(app.main).not.toContainText('What you see is stale');
  await expect(app.statusBar).toContainText(WATCHING);
  const second = await enginePid(app);
  expect(second).not.toBe(first);

  const page = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0]!.webContents.getOSProcessId(),
  );
  // A signal to 0 would go to the test runner's own group.
  expect(page).toBeGreaterThan(1);
  const crash = app.page.waitForEvent('crash');
  process.kill(page, 'SIGKILL');
  await crash;
  await expect.poll(() => windowText(app)).toMatch(WATCHING);
  expect(await enginePid(app)).toBe(second);
});

test('rogues found behind the admin’s back are announced, and the window and theme are remembered', async ({
  launch,
}) => {
  const home = mkdtempSync(join(tmpdir(), 'rackwarden-home-'));
  const bounds = { x: 40, y: 50, width: 1111, height: 777 };
  try {
    const first = await launch([], { home });
    const notifications = await first.electron.evaluateHandle(({ BrowserWindow, Notification }, place) => {
      const window = BrowserWindow.getAllWindows()[0]!;
      window.setBounds(place);
      // The test display has neither a window manager to take the focus nor a notification server.
      window.isFocused = () => false;
      const shown: Electron.Notification[] = [];
      Notification.prototype.show = function () {
        shown.push(this);
      };
      return shown;
    }, bounds);
    // With no scheduler to wait for, its rogues show with the first samples.
    const policyFile = join(home, 'policy.yaml');
    writeFileSync(policyFile, 'scheduler: none');
    await first.call('session.open', { targets: { kind: 'demo', nodes: 6 }, policyFile });
    await first.goTo('Nodes');
    await expect
      .poll(() => notifications.evaluate((shown) => shown.map(({ title }) => title)))
      .toEqual([expect.stringMatching(/new rogues? on Demo \(simulated\)/)]);
    await notifications.evaluate(([notification]) => notification!.emit('click'));
    await expect(first.heading).toHaveText('Rogues');

    await first.chooseFromMenu('theme.toggle');
    await expect(first.page.locator('html')).toHaveAttribute('data-theme', 'dark');
    await first.close();

    const second = await launch([], { home });
    await expect(second.page.locator('html')).toHaveAttribute('data-theme', 'dark');
    expect(
      await second.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.getBounds()),
    ).toEqual(bounds);
    await second.close();
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
});

test('the desktop app has addresses too: reload, Back, Forward, Copy link and a pasted link', async ({
  launch,
}) => {
  const app = await launch(['--demo', '--demo-nodes', '8']);
  await app.search('name:slurmd');
  await app.openNode('n01');
  await app.chooseFromMenu('link.copy');
  const copied = () => app.electron.evaluate(({ clipboard }) => clipboard.readText());
  await expect.poll(copied).toMatch(/#\/nodes\/n01$/);
  await app.page.reload();
  await expect(app.heading).toHaveText('n01');
  await app.chooseFromMenu('back');
  await expect(app.page.getByRole('searchbox', { name: 'Filter nodes' })).toHaveValue('n01');
  await app.chooseFromMenu('forward');
  await expect(app.heading).toHaveText('n01');
  await app.chooseFromMenu('palette');
  await app.dialog.getByRole('combobox').fill('http://127.0.0.1:7707/#/search?q=cpu%3E50');
  await app.press('Enter');
  await expect(app.page.getByRole('searchbox')).toHaveValue('cpu>50');
});
