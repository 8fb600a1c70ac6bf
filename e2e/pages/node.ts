import type { Locator, Page } from '@playwright/test';
import { Table } from './table';

type Chart = 'CPU by container' | 'Memory by container';

export class NodePage {
  readonly processes: Table;
  readonly containers: Table;
  readonly users: Table;
  readonly jobs: Table;
  readonly filter: Locator;
  readonly usage: Locator;

  constructor(private readonly page: Page) {
    this.processes = new Table(page, 'Processes');
    this.containers = new Table(page, 'Containers');
    this.users = new Table(page, 'Users');
    this.jobs = new Table(page, 'Jobs');
    this.filter = page.getByRole('searchbox', { name: 'Filter processes' });
    this.usage = page.getByRole('region', { name: 'Usage' });
  }

  async show(tab: 'Processes' | 'Containers' | 'Users' | 'Jobs'): Promise<void> {
    await this.page.getByRole('group', { name: 'Show' }).getByRole('button', { name: tab }).click();
  }

  /** The verdict in the rows of the processes whose row has `text`. */
  verdictOf(text: string | RegExp): Locator {
    return this.processes.row(text).locator('td:nth-child(4)');
  }

  chart(title: Chart): Locator {
    return this.page.getByRole('region', { name: title });
  }

  /** A line's latest value, in percent of a core or in bytes; null while it has none. */
  async charted(title: Chart, container: string): Promise<number | null> {
    const value = await this.chart(title).locator(`[data-line="${container}"]`).getAttribute('data-value');
    return value === null ? null : Number(value);
  }

  async act(item: string): Promise<void> {
    await this.page.getByRole('button', { name: 'Node actions' }).click();
    await this.page.getByRole('menuitem', { name: item }).click();
  }
}
