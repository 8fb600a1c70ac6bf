import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Locator, type Page } from '@playwright/test';
import { FirstRunPage } from './first-run';
import { InboxPage } from './inbox';
import { NodePage } from './node';
import { Prompts } from './prompts';
import { Reaping } from './reaping';
import { Table } from './table';

/** The whole console, in the desktop window or in a browser. */
export class ConsolePage {
  /** What the page threw or logged as an error, breaches of its security policy among them. */
  readonly errors: string[] = [];
  readonly firstRun: FirstRunPage;
  readonly prompts: Prompts;
  readonly inbox: InboxPage;
  readonly node: NodePage;
  readonly reaping: Reaping;
  readonly nodes: Table;
  readonly audit: Table;
  readonly main: Locator;
  readonly heading: Locator;
  readonly details: Locator;
  readonly dialog: Locator;
  readonly statusBar: Locator;

  constructor(readonly page: Page) {
    page.on('pageerror', (error) => this.errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()));
    this.firstRun = new FirstRunPage(page);
    this.prompts = new Prompts(page);
    this.inbox = new InboxPage(page);
    this.node = new NodePage(page);
    this.reaping = new Reaping(page);
    this.nodes = this.table('Nodes');
    this.audit = this.table('Audit log');
    this.main = page.getByRole('main');
    this.heading = page.getByRole('heading', { level: 1 });
    this.details = page.getByRole('region', { name: 'Details' });
    this.dialog = page.getByRole('dialog');
    this.statusBar = page.getByRole('contentinfo', { name: 'Status' });
  }

  table(label: string): Table {
    return new Table(this.page, label);
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** By its name in the sidebar. */
  async goTo(screen: string): Promise<void> {
    await this.page.getByRole('navigation').getByRole('button').getByText(screen, { exact: true }).click();
    await expect(this.page.getByRole('navigation').locator('[aria-current]')).toContainText(screen);
  }

  async openNode(name: string): Promise<void> {
    await this.goTo('Nodes');
    await this.page.getByRole('searchbox').fill(name);
    await this.nodes.grid.getByRole('button', { name, exact: true }).click();
    await this.lookAway();
    await expect(this.heading).toHaveText(name);
  }

  async search(query: string): Promise<Table> {
    await this.goTo('Search');
    await this.page.getByRole('searchbox').fill(query);
    return this.table('Processes');
  }

  async switchCluster(item: string): Promise<void> {
    await this.page.getByTitle('Switch cluster').click();
    await this.page.getByRole('menuitem', { name: item, exact: true }).click();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Rows hold still under the pointer; this lets them move. */
  async lookAway(): Promise<void> {
    await this.page.mouse.move(0, 0);
  }

  async useTheme(colorScheme: 'light' | 'dark'): Promise<void> {
    await this.page.emulateMedia({ colorScheme });
  }

  /** Fails on any serious or critical finding of axe. Only colours differ between themes, so only they are checked twice. */
  async expectAccessible(): Promise<void> {
    for (const theme of ['dark', 'light'] as const) {
      await this.useTheme(theme);
      // The other mode opens a second page, which Electron does not allow.
      const axe = new AxeBuilder({ page: this.page })
        .setLegacyMode()
        .options({ resultTypes: ['violations'], preload: false });
      if (theme === 'dark') axe.withRules(['color-contrast', 'link-in-text-block']);
      const serious = (await axe.analyze()).violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) =>
          nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`),
        );
      expect(serious, `axe, ${theme} theme`).toEqual([]);
    }
  }
}
