import type { Reporter, SerializedError, TestModule } from 'vitest/node';
import { noteFailure } from './failures';

export default class FailureReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], unhandled: readonly SerializedError[]): void {
    for (const module of modules) {
      const { moduleId, children } = module;
      for (const test of children.allTests('failed'))
        noteFailure(moduleId, test.fullName, test.result().errors?.[0]?.message);
      for (const suite of [module, ...children.allSuites()])
        for (const { message } of suite.errors()) noteFailure(moduleId, 'set-up or tear-down', message);
    }
    for (const error of unhandled)
      noteFailure(String(error.VITEST_TEST_PATH), 'unhandled error', error.message);
  }
}
