import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import { noteFailure } from './failures';

export default class FailureReporter implements Reporter {
  onTestEnd(test: TestCase, { error }: TestResult): void {
    if (!test.ok()) noteFailure(test.location.file, test.title, error?.message);
  }
}
