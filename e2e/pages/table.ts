import type { Locator, Page } from '@playwright/test';

/** Any of the console's tables, by its label. Only the rows in view exist, so filter before looking for one. */
export class Table {
  readonly grid: Locator;
  readonly rows: Locator;
  readonly selectedRow: Locator;

  constructor(scope: Page | Locator, label: string) {
    this.grid = scope.getByRole('grid', { name: label, exact: true });
    this.rows = this.grid.locator('tbody tr');
    this.selectedRow = this.grid.getByRole('row', { selected: true });
  }

  /** The rows that contain every one of the texts. */
  row(...texts: (string | RegExp)[]): Locator {
    return texts.reduce((rows, hasText) => rows.filter({ hasText }), this.rows);
  }

  /** Clicks the row's edge, where there is neither a link nor a button. */
  async select(row: Locator): Promise<void> {
    await row.click({ position: { x: 3, y: 10 } });
  }

  async sortBy(header: string): Promise<void> {
    await this.grid.getByRole('columnheader').getByRole('button', { name: header, exact: true }).click();
  }

  async column(header: string): Promise<string[]> {
    const index = (await this.grid.getByRole('columnheader').allTextContents()).indexOf(header);
    return this.rows.locator(`td:nth-child(${index + 1})`).allTextContents();
  }
}
