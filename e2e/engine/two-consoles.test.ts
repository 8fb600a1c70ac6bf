import { afterAll, beforeAll, expect, it } from 'vitest';
import { ReapChannel } from '../../main/act/reap/channel';
import type { Judgement } from '../../shared/verdict';
import { type Lab, startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { type WatchedLab, watchLab } from './testing/watch-lab';

const [ADMIN, VIEWER, COPIER] = [1500, 1501, 2001];
const explained = (user: string) => [
  `rogue, another Rackwarden console, but anyone can imitate one: if it is one, add ${user} to exempt.users`,
];

describeLab('several consoles on one node', () => {
  let lab: Lab;
  const consoles = new Map<string, WatchedLab>();
  let strayWork: number;

  beforeAll(async () => {
    // This user may run anything, but only with a password.
    lab = await startLab({ users: [{ name: 'u2001', uid: COPIER, sudo: 'ALL=(ALL) ALL' }] });
    for (const login of ['root', 'admin', 'viewer', 'u2001'])
      consoles.set(login, await watchLab(lab, { sshConfig: lab.sshConfigFor(login) }));
    strayWork = await lab.node('n01').daemon('exec sleep 9000', { user: 'admin' });
  });
  afterAll(async () => {
    for (const watched of consoles.values()) await watched.close();
    await lab.close();
  });

  /** What one console makes of all that an account runs. */
  const standings = (login: string, uid: number) => {
    const owned = [...consoles.get(login)!.node('n01').judgements].filter(
      ([process]) => process.uid === uid && process.pid !== strayWork && process.state !== 'Z',
    );
    const standingOf = ({ verdict, caution, explanation }: Judgement) =>
      [verdict, caution, /another.*/.exec(explanation)?.[0]].filter(Boolean).join(', ');
    return [...new Set(owned.map(([, judgement]) => standingOf(judgement)))];
  };

  it("knows the collector, session and reap shell of an account that may kill, but not that account's other work", async () => {
    const [root, admin] = [consoles.get('root')!, consoles.get('admin')!];
    const { facts } = await waitFor("admin's first frame", () => admin.node('n01').snapshot);
    const shells = () =>
      lab
        .node('n01')
        .processes()
        .filter(
          ({ uid, ppid, args }) =>
            uid === ADMIN && args === 'sh -s' && lab.node('n01').process(ppid)?.name.startsWith('sshd'),
        );
    const reapShell = await ReapChannel.open(admin.node('n01').connection!, facts.bootId);
    await root.node('n01').refresh();
    expect(shells().map(({ pid }) => root.viewOf('n01', pid)?.uid)).toEqual([ADMIN, ADMIN]);
    await expect.poll(() => standings('root', ADMIN)).toEqual(["system, another console's connection"]);
    await reapShell.close();
    await root.rogue('n01', strayWork);
    expect(admin.node('n01').rogues.map(({ uid }) => uid)).not.toContain(0);
  });

  it('gives nothing for an exact copy of the collector', async () => {
    await expect.poll(() => standings('root', COPIER)).toEqual(explained('u2001'));
    await expect.poll(() => standings('root', VIEWER)).toEqual(explained('viewer'));
  });

  it('confirms nobody where its login may not ask sudo about others', async () => {
    await expect.poll(() => standings('viewer', ADMIN)).toEqual(explained('admin'));
    await expect.poll(() => standings('admin', COPIER)).toEqual(explained('u2001'));
  });
});
