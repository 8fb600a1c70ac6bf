import { writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { ConsolePage } from '../pages/console';
import { chromiumOptions, needsChromium } from '../support/chromium';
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
