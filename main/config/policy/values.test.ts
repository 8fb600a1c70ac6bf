import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dateSchema, durationSchema, percentSchema, sizeSchema, startDateSchema } from './values';

test.each([
  [90_000, [90, '90', '90s', '1m30s', '1 min, 30 sec', '1.5M', '1,5 minutes', '00:01:30']],
  [129_600_000, ['36h', '1d 12h', '1-12:00:00']],
])('durations of %i ms', (ms, spellings) => {
  expect(spellings.map((text) => durationSchema.parse(text))).toEqual(spellings.map(() => ms));
});

test.each(['1536M', '1.5G', '1.5 gb', '1,5GiB', '1.5Gi', '1610612736 bytes'])('%s is 1.5 GiB', (text) => {
  expect(sizeSchema.parse(text)).toBe(1.5 * 1024 ** 3);
});

test.each([
  '2027-01-31T18:00Z',
  '2027-01-31 19:00:00 +01:00',
  '2027/1/31 18:00 UTC',
  '31.01.2027 18:00z',
  '1/31/2027 6:00 PM GMT',
  '31 Jan 2027 13:00 -0500',
  'January 31st, 2027 at 18:00 UTC',
])('%s is one moment', (text) => expect(dateSchema.parse(text)).toBe(Date.UTC(2027, 0, 31, 18)));

test('a day is whole, in local time', () => {
  expect(startDateSchema.parse('2027-01-31')).toBe(new Date(2027, 0, 31).getTime());
  expect(dateSchema.parse(20_270_131)).toBe(new Date(2027, 1, 1).getTime());
});

test.each([
  [durationSchema, ['', '-5s', '10:30', '3 months', '1h30', '1,000s']],
  [sizeSchema, ['16', '16 gallons', '1,024M']],
  [percentSchema, ['lots', '-1']],
  [
    dateSchema,
    [
      '01/02/2027',
      '2027-02-31',
      '2027-13-01',
      '31/01/27',
      '2027-01-31 25:00',
      '2027-01-31 18:00 CET',
      'tomorrow',
    ],
  ],
])('what is wrong or ambiguous is refused (%#)', (schema, texts) => {
  expect(texts.filter((text) => schema.safeParse(text).success)).toEqual([]);
});

test('any text gives a finite figure or a refusal', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0129.,:-/ +%smhdgtz'.split(''), '2027', 'jan') });
  fc.assert(
    fc.property(
      text,
      fc.constantFrom(durationSchema, sizeSchema, percentSchema, dateSchema),
      (value, schema) => {
        const { success, data } = schema.safeParse(value);
        return !success || Number.isFinite(data);
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});
