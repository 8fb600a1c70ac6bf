import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { chromium, expect, test } from '@playwright/test';
import { reservePort, waitFor, type LabNode } from '../../lab';
import { needsLab } from '../../lab/playwright';
import { isListening } from '../../lab/ports';
import { ConsolePage } from '../../pages/console';
import { startRogueLab, type RogueLab } from '../../support/rogue-lab';

needsLab();

let lab: RogueLab;
// The admin's own machine. Its /opt, /usr and /var are overlays, so dpkg installs nothing on the real one.
let actions: LabNode;

test.beforeAll(async () => {
  test.setTimeout(600_000);
  lab = await startRogueLab({ name: 'actions' });
  actions = lab.node('actions');
  await promisify(execFile)(process.execPath, ['--import=tsx', 'scripts/package.ts', `${lab.dir}/release`]);
  await actions.run(`dpkg --no-triggers --install ${lab.dir}/release/rackwarden-desktop_*.deb`);
});
test.afterAll(() => lab.close());

test('the installed .deb starts for a plain user, in its sandbox, and reaps a rogue', async () => {
  const pid = await lab.plantRogue(9005);
  const sshConfig = await lab.sshConfigOn(actions, 'admin');
  const [debugPort, inspectPort] = [await reservePort(), await reservePort()];
  // Each of the two variables would stop the app, and --inspect would open its port, but for a fuse.
  const command = `xvfb-run --auto-servernum env ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS=--require=/missing
    rackwarden-desktop --disable-gpu --remote-debugging-port=${debugPort} --inspect=${inspectPort}
    -w n01 -F ${sshConfig} --policy ${lab.policy} >/tmp/app.log 2>&1`;
  await actions.daemon(command.replaceAll('\n', ''), { user: 'admin' });
  await waitFor('the app', () => isListening(debugPort)).catch(async (error: Error) => {
    throw new Error(`${error.message}\n${await actions.run('cat /tmp/app.log')}`);
  });

  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${debugPort}`);
  const app = new ConsolePage(await waitFor('the window', () => browser.contexts()[0]?.pages()[0]));
  await app.goTo('Rogues');
  const row = app.inbox.row('u2001');
  await app.reaping.buttonIn(row).click();
  await expect(app.reaping.outcomeIn(row)).toContainText('gone');
  expect([lab.n01.isAlive(pid), lab.n01.isAlive(lab.reservedPid)]).toEqual([false, true]);
  await app.goTo('Audit log');
  await expect(app.audit.row('outcome', 'u2001', 'gone')).toHaveCount(1);

  expect(await isListening(inspectPort)).toBe(false);
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  const renderer = processInfo.find(({ type }) => type === 'renderer')!;
  expect(await actions.run(`cat /proc/${renderer.id}/status`)).toMatch(/^Seccomp:\t2$/m);
  await browser.close();
});
