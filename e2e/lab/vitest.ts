import { describe } from 'vitest';
import { reasonToSkipLab } from './availability';

/** `describe` for tests that need the lab. Start the lab in a `beforeAll` inside it. */
export function describeLab(name: string, body: () => void): void {
  const reason = reasonToSkipLab();
  describe.skipIf(reason !== null)(reason === null ? name : `${name} (${reason})`, body);
}
