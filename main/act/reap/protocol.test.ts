import fc from 'fast-check';
import { expect, test } from 'vitest';
import { syslogLineOf } from './audit-entries';
import { parseAnswer } from './protocol';

test('answers are read with their identity and state', () => {
  expect(parseAnswer('alive 4711 88213 D')).toEqual({ status: 'alive', key: '4711:88213', state: 'D' });
  expect(parseAnswer('sent 4711 88213')).toEqual({ status: 'sent', key: '4711:88213', state: null });
  expect(parseAnswer('child -1 0')).toBeNull();
});

// A child's key goes back to the node in later commands.
test('whatever a node prints, a key is only digits', () => {
  const word = fc.oneof(
    fc.string(),
    fc.nat().map(String),
    fc.constantFrom('child', 'sent', '-1', '*', '1\n'),
  );
  const property = fc.property(fc.array(word, { maxLength: 5 }), (words) => {
    expect(parseAnswer(words.join(' '))?.key ?? '0:0').toMatch(/^\d+:\d+$/);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('arguments cannot forge a field or a line of the syslog', () => {
  const heading = { at: 0, cluster: 'lab', requestId: 'r1', operator: 'root' };
  expect(
    syslogLineOf({ ...heading, event: 'intent', action: 'TERM', pid: 7, args: 'x" operator=y\nz' }),
  ).toBe(String.raw`event=intent action=TERM request=r1 operator=root pid=7 args="x\" operator=y\nz"`);
});
