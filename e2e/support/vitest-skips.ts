import type { Reporter } from 'vitest/node';
import { acceptSkips } from './skips';

export const skipReporter: Reporter = {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    if (!acceptSkips(skipped.map(({ fullName }) => fullName))) process.exitCode = 1;
  },
};
