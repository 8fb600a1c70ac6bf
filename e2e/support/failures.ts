import { appendFileSync } from 'node:fs';
import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

/** Names the file in which `npm test` collects the failures for its summary. */
export const FAILURES_VARIABLE = 'RACKWARDEN_TEST_FAILURES';

export function noteFailure(testFile: string, title: string, message = ''): void {
  const list = process.env[FAILURES_VARIABLE];
  if (!list) return;
  const [cause] = stripVTControlCharacters(message).split('\n');
  appendFileSync(list, `${relative('.', testFile)} > ${title}: ${cause}\n`);
}
