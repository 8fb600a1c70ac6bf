import type { Locator, Page } from '@playwright/test';
import { Table } from './table';

export class Prompts {
  readonly secret: Locator;
  readonly hostKeys: Locator;
  readonly keyTable: Table;

  constructor(page: Page) {
    this.secret = page.getByRole('dialog', { name: 'Sign in' });
    this.hostKeys = page.getByRole('dialog', { name: 'Unknown host keys' });
    this.keyTable = new Table(this.hostKeys, 'Host keys');
  }

  async answer(...values: string[]): Promise<void> {
    for (const [index, value] of values.entries()) await this.secret.locator('input').nth(index).fill(value);
    await this.secret.getByRole('button', { name: 'Continue' }).click();
  }

  /** Waits until exactly `count` keys are marked. */
  async trustKeys(count: number): Promise<void> {
    await this.hostKeys.getByRole('button', { name: `Trust ${count} key` }).click();
  }
}
