import { expect, test } from 'vitest';
import { job, judged, NO_SCHEDULER, slurm, verdictsOf, type Scene } from './testing/scene';

const ALICE = 100_500;
const ROGUE = 'rogue no-allocation';
const RESERVED = 'reserved owner-allocated';
const UNREADABLE = 'unknown unreadable';

/** The directory has lost alice's name, and her uid lies in viewer's subordinate range. */
const lost = (scene: Partial<Scene>): Scene => ({
  facts: { subordinateUids: [{ owner: 'viewer', first: 100_000, count: 65_536 }] },
  processes: [{ pid: 10, uid: ALICE }],
  ...scene,
  names: { [ALICE]: null, 1501: 'viewer', ...scene.names },
});
const alices = (uid: number | null) => ({ ...job('7', 'u2001'), user: 'alice', uid });

test.each<[string, Partial<Scene>, string]>([
  ['a job by uid', { evidence: slurm(alices(ALICE)) }, RESERVED],
  ['a job by name', { evidence: slurm(alices(null)) }, UNREADABLE],
  ['a reservation by uid', { evidence: NO_SCHEDULER, policy: `reservations: {user: ${ALICE}}` }, RESERVED],
  ['a reservation by name', { evidence: NO_SCHEDULER, policy: 'reservations: {user: alice}' }, UNREADABLE],
  ['an exemption by uid', { policy: `exempt: {users: ${ALICE}}` }, 'exempt policy'],
  ['an exemption by name', { policy: 'exempt: {users: alice}' }, UNREADABLE],
  ['a place among the service users', { policy: 'serviceUsers: alice' }, UNREADABLE],
  ["a place among the scheduler's users", { policy: 'schedulerUsers: alice' }, UNREADABLE],
  ['nothing', {}, ROGUE],
])("a nameless uid in another's subordinate range, with %s", (_, scene, verdict) => {
  expect(verdictsOf(lost(scene))).toEqual([verdict]);
});

test("a login of its own shows that the uid is not the range owner's", () => {
  const processes = [{ pid: 10, uid: ALICE, cgroup: `/user.slice/user-${ALICE}.slice/session-1.scope` }];
  const evidence = slurm({ ...job('8', 'u2001'), user: 'viewer', uid: 1501 });
  expect(judged(lost({ processes, evidence })).of(10).explanation).toMatch(/^100500 has no job/);
});

test('an owner who is known only by name may be a uid that the policy spares', () => {
  const scene = { names: { 1501: undefined }, policy: 'exempt: {users: 1501}' };
  expect(verdictsOf(lost(scene))).toEqual([UNREADABLE]);
});

test("an exempt group of the owner's puts a subordinate uid in doubt", () => {
  const beside = (gids: number[]) =>
    verdictsOf(
      lost({
        policy: 'exempt: {groups: hpcadmin}',
        processes: [
          { pid: 10, uid: ALICE },
          { pid: 11, uid: 1501, gids },
        ],
      }),
    );
  expect(beside([100, 200])).toEqual([UNREADABLE, 'exempt policy']);
  expect(beside([100])).toEqual([ROGUE, ROGUE]);
});
