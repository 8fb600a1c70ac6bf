import { expect, it } from 'vitest';
import { z } from 'zod';
import { hostNamed } from '../../../shared/host';
import { schedulerSettingsSchema } from './scheduler-settings';

it.each([
  [undefined, 'auto'],
  ['none', 'none'],
  ['Slurm', [{ kind: 'slurm' }]],
  [{ kind: 'slurm', host: 'head' }, [{ kind: 'slurm', host: [hostNamed('head')] }]],
  [[{ kind: 'pbs', interval: '1m' }], [{ kind: 'pbs', interval: 60_000 }]],
  [[{ kind: 'command', command: 'bookings' }], [{ kind: 'command', command: 'bookings' }]],
])('reads %j', (value, settings) => {
  expect(schedulerSettingsSchema.parse(value)).toEqual(settings);
});

it.each([
  ['slrum', [], /expected auto, none/],
  [[{ kind: 'slurm', hots: 'head' }], [0], /hots/],
  [[{ kind: 'yarn', urls: ['file:///etc/passwd'] }], [0, 'urls', 0], /URL/],
  [[{ kind: 'command' }], [0, 'command'], /string/],
])('names the fault in %j', (value, path, message) => {
  expect(schedulerSettingsSchema.safeParse(value).error?.issues).toMatchObject([
    { path, message: expect.stringMatching(message) },
  ]);
});

it('describes both of its forms in a JSON Schema', () => {
  const { anyOf } = z.toJSONSchema(schedulerSettingsSchema, { io: 'input' });
  expect(anyOf?.map((form) => form.type)).toEqual(['string', 'array']);
});
