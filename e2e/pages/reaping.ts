import type { Locator, Page } from '@playwright/test';
import { Table } from './table';

/** A row's one-click reap, and the dialog for everything else. */
export class Reaping {
  readonly dialog: Locator;
  readonly targets: Table;
  readonly leftAlone: Table;
  readonly outcomes: Table;

  constructor(private readonly page: Page) {
    this.dialog = page.getByRole('dialog');
    this.targets = new Table(this.dialog, 'Targets');
    this.leftAlone = new Table(this.dialog, 'Left alone');
    this.outcomes = new Table(page.getByRole('dialog', { name: 'Outcome' }), 'Processes');
  }

  buttonIn(row: Locator): Locator {
    return row.getByRole('button', { name: /^Reap/ });
  }

  undoIn(row: Locator): Locator {
    return row.getByRole('button', { name: /^Undo/ });
  }

  outcomeIn(row: Locator): Locator {
    return row.getByTitle('Show each process');
  }

  async chooseAction(title: string): Promise<void> {
    await this.dialog.getByRole('combobox', { name: 'Action' }).selectOption({ label: title });
  }

  /** `button` is the whole label, such as "Reap 3 processes", so that the count is checked too. */
  async confirm(button: string): Promise<void> {
    await this.dialog.getByRole('button', { name: button, exact: true }).click();
  }

  async dismissOutcome(): Promise<void> {
    await this.page.getByRole('dialog', { name: 'Outcome' }).getByRole('button', { name: 'Done' }).click();
  }
}
