import type { Locator, Page } from '@playwright/test';

export class FleetMap {
  readonly panel: Locator;
  readonly cells: Locator;
  readonly withRogues: Locator;
  readonly focused: Locator;

  constructor(page: Page) {
    this.panel = page.getByRole('region', { name: 'Fleet map' });
    this.cells = this.panel.locator('button[data-node]');
    this.withRogues = this.panel.locator('button[data-shade=rogue]');
    this.focused = this.panel.locator('button[data-node]:focus');
  }

  cell(node: string): Locator {
    return this.panel.locator(`button[data-node="${node}"]`);
  }

  group(name: string): Locator {
    return this.panel.getByRole('group', { name, exact: true }).getByRole('button');
  }

  async groupBy(label: string): Promise<void> {
    await this.panel.getByRole('combobox').selectOption({ label });
  }

  async colourBy(label: string): Promise<void> {
    await this.panel.getByRole('group', { name: 'Colour nodes' }).getByText(label).click();
  }
}
