import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { ConsolePage } from '../pages/console';
import { chromiumOptions, needsChromium } from '../support/chromium';
import { openDemo } from '../support/demo-console';
import { test } from '../support/serve-test';

test.use({ launchOptions: chromiumOptions() });
needsChromium();

test("a banner gives the line of each of the policy's mistakes, until they are mended", async ({
  page,
  serve,
}, info) => {
  const policy = info.outputPath('policy.yaml');
  writeFileSync(
    policy,
    'exempt:\n  users: ["<b>nosuch</b>"]\n  groups: nosuch\nenforcement:\n  maintenance: gone1\n',
  );
  const served = await serve('--demo', '--demo-nodes', '4', '--interval', '0.5', '--policy', policy);
  await page.goto(served.url);
  const banner = page.locator('.callout', { hasText: 'The policy does not do all that it says' });
  await expect(banner).toContainText('policy.yaml:2: exempt.users: no node has the user "<b>nosuch</b>"');
  await banner.getByRole('button', { name: 'Show 1 more' }).click();
  await expect(banner).toContainText('policy.yaml:5: enforcement.maintenance: "gone1" matches no node');
  await new ConsolePage(page).expectAccessible();

  writeFileSync(policy, 'exempt:\n  users: [u2001]\n');
  await expect(banner).toBeHidden();
});

test('reservations and rules are added, ordered and removed on the Policy screen', async ({
  page,
  serve,
}, info) => {
  const policy = info.outputPath('policy.yaml');
  writeFileSync(policy, '# Ours\nenforcement:\n  rules:\n    - { name: twin, action: notify } # quiet\n');
  const { app } = await openDemo(page, serve, '--policy', policy);
  const write = async (line: string | RegExp) => {
    await expect(app.dialog.locator('.policy-diff')).toContainText(line);
    await app.button('Write to the policy').click();
    await expect(app.dialog).toBeHidden();
  };
  await app.goTo('Rogues');
  await expect(app.inbox.rows.first()).toBeVisible();
  const [user] = await app.inbox.column('User');
  await app.goTo('Policy');
  await app.button('Add…').click();
  await app.dialog.getByLabel('User', { exact: true }).fill(user!);
  await app.dialog.getByLabel('Until').fill('2091-03-01T18:00');
  await expect(app.table('Verdict changes').rows.first()).toContainText(/rogue.*reserved/);
  await write('until: 2091-03-0');
  const reservation = app.table('Exemptions and reservations').row('Reservation', user!);
  await expect(reservation).toContainText(/Every node, until 2091-03-01 18:00.*\(serve\).*process/);
  await reservation.getByRole('button', { name: 'Remove…' }).click();
  await expect(app.dialog).toContainText(/This makes \d+ process/);
  await write(`- { user: ${user}`);

  await app.button('Add a rule…').click();
  await app.dialog.getByRole('button', { name: 'Reap', exact: true }).click();
  await app.dialog.getByLabel('Name').fill('twin');
  await app.dialog.getByLabel('Older than').fill('soon');
  await expect(app.dialog.getByRole('alert')).toContainText('olderThan');
  await expect(app.button('Write to the policy')).toBeDisabled();
  await app.dialog.getByLabel('Older than').fill('1m');
  await write('olderThan: 1m');
  const rules = app.table('Rules');
  await expect(rules.row('Older than')).toContainText('0 processes');
  await rules.row('Older than').getByRole('button', { name: 'Up' }).click();
  await expect(app.table('What the rules would do').rows.first()).toContainText(/Reap \d/);
  await write('olderThan');
  await app.lookAway();
  await expect(rules.rows.first()).toContainText(/Older than.*[1-9]\d* process/);
  await app.expectAccessible();

  await app.goTo('Enforcement');
  await expect(app.main.locator('.rule-list li')).toHaveText(['twin reaps', 'twin notifies']);
  await expect(app.table('Shadow mode').rows.first()).toContainText('reap');
  await app.button('Off').click();
  await write('mode: off');
  await expect(app.button('Off')).toHaveAttribute('aria-pressed', 'true');
  expect(readFileSync(policy, 'utf8')).toMatch(/^# Ours\n[^]*action: notify \} # quiet\n/);
});

test('a starter policy is previewed and added, and its searches are edited', async ({
  page,
  serve,
}, info) => {
  const policy = info.outputPath('policy.yaml');
  writeFileSync(policy, '');
  const { app } = await openDemo(page, serve, '--policy', policy);
  await app.goTo('Policy');
  await app.button('Starter policies…').click();
  await expect(app.dialog.locator('.policy-diff')).toContainText('origin:editor age>8h');
  await expect(app.table('What the rules would do').rows.first()).toContainText(/(Reap|Warn) \d/);
  await app.expectAccessible();
  await app.button('Write to the policy').click();
  const rules = app.table('Rules');
  await expect(rules.row('agents')).toContainText('Reap silently');

  await rules.row('outside-job').getByRole('button', { name: 'Edit…' }).click();
  await app.dialog.getByLabel('Where').fill('flag:outside-job-limit');
  await expect(app.dialog.getByRole('alert')).toContainText('did you mean "outside-job-limits"');
  await app.dialog.getByLabel('Where').fill('flag:outside-job-limits !user:u2001');
  await app.dialog.getByLabel('Limit CPU to').fill('50');
  await expect(app.dialog.locator('.policy-diff')).toContainText(/!user:u2001.*cpuPercent: "?50/);
  await app.button('Write to the policy').click();
  await expect(rules.row('outside-job')).toContainText('Limit to 50%');
});

test('a read-only service with no enforcer does not say that it is enforcing', async ({
  page,
  serve,
}, info) => {
  const policy = info.outputPath('policy.yaml');
  writeFileSync(policy, 'enforcement: { mode: enforce, rules: [{ action: reap }] }');
  const { app } = await openDemo(page, serve, '--policy', policy, '--read-only');
  await app.goTo('Enforcement');
  await expect(app.main).toContainText('Not enforced');
});
