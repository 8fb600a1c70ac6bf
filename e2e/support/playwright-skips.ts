import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import { acceptSkips } from './skips';

export default class SkipReporter implements Reporter {
  private readonly skipped: string[] = [];

  onTestEnd(test: TestCase, { status }: TestResult): void {
    if (status !== 'skipped') return;
    const reason = test.annotations.find(({ type }) => type === 'skip')?.description;
    this.skipped.push(reason ? `${test.title} (${reason})` : test.title);
  }

  async onEnd() {
    return acceptSkips(this.skipped) ? undefined : { status: 'failed' as const };
  }
}
