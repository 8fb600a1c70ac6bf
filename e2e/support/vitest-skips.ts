import type { Reporter, TestModule } from 'vitest/node';
import { acceptSkips } from './skips';

export default class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    if (!acceptSkips(skipped.map(({ fullName }) => fullName))) process.exitCode = 1;
  }
}
