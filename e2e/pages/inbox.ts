import type { Locator, Page } from '@playwright/test';
import { Table } from './table';

export class InboxPage extends Table {
  readonly filter: Locator;
  readonly snoozes: Table;

  constructor(private readonly page: Page) {
    super(page, 'Rogues');
    this.filter = page.getByRole('searchbox', { name: 'Filter rogues' });
    this.snoozes = new Table(page, 'Snoozes');
  }

  async show(list: 'Inbox' | 'Snoozed'): Promise<void> {
    await this.page.getByRole('button', { name: list, exact: true }).click();
  }

  async unfold(row: Locator): Promise<void> {
    await row.getByRole('button', { name: 'Expand' }).click();
  }
}
