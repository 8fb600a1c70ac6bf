import fc from 'fast-check';
import { parsePath } from 'react-router';
import { expect, test } from 'vitest';
import { addressOf, placeAt, SCREEN_IDS, START } from './place';

const at = (address: string) => placeAt(parsePath(address));

test('every place comes back from its address', () => {
  const name = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.constantFrom('42_[1-50%4]', 'DOM\\user', 'a/b?c#d', 'n01 n02'),
  );
  const places = fc.record({
    cluster: fc.option(fc.constantFrom('alpha', 'the north'), { nil: undefined }),
    screen: fc.constantFrom(...SCREEN_IDS),
    subject: fc.option(name),
    selection: fc.option(name),
    choices: fc.dictionary(fc.constantFrom('q', 'sort'), name, { noNullPrototype: true }),
    cursor: fc.option(fc.integer({ min: 1, max: 4e12 })),
    rangeMs: fc.constantFrom(60_000, START.rangeMs),
  });
  fc.assert(
    fc.property(places, (place) => {
      expect(at(addressOf(place))).toEqual(place);
    }),
    { seed: 1 },
  );
});

test('an address reads plainly, and what is mistyped in one takes its usual value', () => {
  expect(addressOf({ ...START, screen: 'nodes', subject: 'n01', choices: { tab: 'jobs' } })).toBe(
    '/nodes/n01?tab=jobs',
  );
  expect(at('/?at=soon&range=-5')).toEqual(START);
  expect(at('/Nodes/100%')).toMatchObject({ screen: 'nodes', subject: '100%' });
});
