import { expect, it, onTestFinished } from 'vitest';
import { startLab, waitFor } from '../lab';
import { describeLab } from '../lab/vitest';
import { watchLab } from './testing/watch-lab';

// Were the last name passed on, getent would take it for an option and answer nothing.
const POLICY = `scheduler: none
minAge: 0s
exempt: { users: [u2001], groups: [staff] }
reservations: [{ hosts: elsewhere, user: '-x' }]
`;

describeLab('a uid with no name', () => {
  it("is a rogue if its account was deleted, and unknown if the node's directory is down", async () => {
    const lab = await startLab({
      nodes: [
        { name: 'deleted' },
        { name: 'down', setup: `printf '#!/bin/sh\\nexit 2\\n' >/usr/bin/getent` },
      ],
    });
    onTestFinished(() => lab.close());
    const left = await lab.node('deleted').daemon('exec sleep 600', { user: 4000 });
    const exempt = await lab.node('down').daemon('exec sleep 600', { user: 'u2001' });
    const watched = await watchLab(lab, { policy: POLICY });
    onTestFinished(() => watched.close());

    expect(await watched.rogue('deleted', left)).toMatchObject({ user: '4000' });
    await waitFor('the doubt', () => watched.viewOf('down', exempt)?.reason === 'unreadable');
    expect(watched.node('down').rogues).toEqual([]);
  });
});
