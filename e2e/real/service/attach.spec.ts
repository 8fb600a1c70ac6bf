import { needsLab } from '../../lab/playwright';
import { expect, test } from '../../support/desktop';
import { startHeadLab, type HeadLab } from '../../support/head-lab';

needsLab();

let lab: HeadLab;
test.beforeAll(async () => {
  lab = await startHeadLab();
});
test.afterAll(() => lab.close());

test("the desktop app attaches through SSH, and its reap is in the service's audit log", async ({
  launch,
}) => {
  const pid = await lab.plantRogue(9006);
  const app = await launch();
  await app.firstRun.attach('admin2@head', { sshConfig: lab.sshConfig });
  await expect(app.firstRun.failure).toContainText('finds no running');

  const served = await lab.serve(
    '/var/lib/rackwarden',
    '-w',
    'n01',
    '--policy',
    lab.policy,
    '--port',
    '0',
    '--share-with-group',
  );
  await app.firstRun.attach('admin2@head', { sshConfig: lab.sshConfig });
  await app.goTo('Rogues');
  const row = app.inbox.row('u2001');
  await app.reaping.buttonIn(row).click();
  await expect(app.reaping.outcomeIn(row)).toContainText('gone');

  expect([lab.n01.isAlive(pid), lab.n01.isAlive(lab.reservedPid)]).toEqual([false, true]);
  const { entries } = await served.ask('audit.query', { event: 'outcome' });
  expect(entries).toMatchObject([{ pid, operator: 'admin2 (serve)' }]);
});
