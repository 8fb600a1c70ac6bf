import { test } from '@playwright/test';
import { reasonToSkipLab } from './availability';

/** Call it at the top of a spec, or of a `describe`, that starts a lab. */
export function needsLab(): void {
  const reason = reasonToSkipLab();
  test.skip(reason !== null, reason ?? '');
}
