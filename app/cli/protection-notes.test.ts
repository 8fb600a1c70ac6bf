import { expect, test } from 'vitest';
import { nodeOf } from '../../main/rules/testing/scene';
import { protectionNotes } from './protection-notes';

const daemons = ['slurmctld', 'slurmd'].map((args, index) => ({ pid: 10 + index, uid: 0, args }));

test('a scan names a node that may be a login node, until the policy says what it is', () => {
  const notesUnder = (policy: string) =>
    protectionNotes([nodeOf({ host: 'head', processes: daemons, policy }).summary()], {}, []);
  expect(notesUnder('')).toEqual([expect.stringMatching(/^head may be a login node.*\nList it under/)]);
  expect(notesUnder('computeNodes: head')).toEqual([]);
});

test('a scan says how to resume a paused process that is no longer rogue', () => {
  const paused = (['rogue', 'exempt'] as const).map((verdict, pid) => ({
    pid,
    verdict,
    user: 'u2001',
    host: 'n01',
    processId: `n01:b:${pid}:5`,
  }));
  expect(protectionNotes([], {}, paused)).toEqual([expect.stringContaining('reap --resume --id n01:b:1:5')]);
});
