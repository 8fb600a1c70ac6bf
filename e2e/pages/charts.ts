import type { Locator, Page } from '@playwright/test';

/** The figures, charts and time controls that the overview, dashboard, job, user and history screens share. */
export class Charts {
  readonly crosshairs: Locator;
  readonly slider: Locator;

  constructor(private readonly page: Page) {
    this.crosshairs = page.getByRole('figure').locator('time');
    this.slider = page.getByRole('slider', { name: 'Moment on show' });
  }

  stat(label: string): Locator {
    return this.page
      .locator('.stat', { has: this.page.getByText(label, { exact: true }) })
      .locator('.stat-value');
  }

  panel(title: string): Locator {
    return this.page.getByRole('region', { name: title, exact: true });
  }

  /** What a panel's first chart reads for one of its lines; NaN while it has no value. */
  async value(title: string, line: string): Promise<number> {
    const entry = this.panel(title).locator(`li[data-line="${line}"]`).first();
    return Number((await entry.getAttribute('data-value')) ?? NaN);
  }

  async pointAt(title: string): Promise<void> {
    await this.panel(title).getByRole('figure').first().hover();
  }

  async chooseRange(range: string): Promise<void> {
    await this.page
      .getByRole('group', { name: 'Time range' })
      .getByRole('button', { name: range, exact: true })
      .click();
  }

  async dragToOldest(): Promise<void> {
    const { width, height } = (await this.slider.boundingBox())!;
    await this.slider.dragTo(this.slider, {
      sourcePosition: { x: width - 3, y: height / 2 },
      targetPosition: { x: 1, y: height / 2 },
    });
  }

  async goToTime(text: string): Promise<void> {
    const field = this.page.getByRole('textbox', { name: 'Go to a time' });
    await field.fill(text);
    await field.press('Enter');
  }
}
