import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { htcondorAdapter } from '../../../main/schedulers/htcondor/htcondor';
import { connectLocally } from '../../../main/schedulers/testing/fixtures';
import { standIns } from '../../../main/schedulers/testing/stand-ins';
import { condaEnvironment, describeReal } from '../support';

const fixtures = resolve('main/schedulers/htcondor/fixtures');

// conda-forge has no daemons, so the clients read their ads from files and ask nobody.
describeReal("HTCondor's clients", { programs: ['micromamba'] }, () => {
  let bin: string;
  beforeAll(async () => {
    bin = join(await condaEnvironment('htcondor', ['htcondor-utils=25']), 'bin');
  });

  function clientsReading(slots: string, jobs: string) {
    const client = (command: string) =>
      `CONDOR_CONFIG=ONLY_ENV '${bin}'/${command} "$@" >"$0.printed" && cat "$0.printed"`;
    return standIns({
      condor_status: client(`condor_status -ads:new '${slots}'`),
      condor_q: client(`condor_q -jobads:new '${jobs}'`),
    });
  }

  const ask = async (path: string) => htcondorAdapter({ kind: 'htcondor', path }).ask(await connectLocally());

  it("print, for the adapter's own questions, the replies that the quick tests use", async () => {
    const path = clientsReading(join(fixtures, 'slots.ads'), join(fixtures, 'jobs.ads'));
    const { jobs, nodes } = await ask(path);
    expect([jobs.length, nodes.length]).toEqual([6, 4]);
    for (const client of ['condor_status', 'condor_q']) {
      const printed = readFileSync(join(path, `${client}.printed`), 'utf8');
      await expect(printed).toMatchFileSnapshot(join(fixtures, `${client}.json`));
    }
  });

  it('are understood when there are no ads', async () => {
    expect(await ask(clientsReading('/dev/null', '/dev/null'))).toMatchObject({ jobs: [], nodes: [] });
  });

  it('fail the answer when they fail', async () => {
    const path = clientsReading(join(fixtures, 'slots.ads'), '/nowhere/jobs.ads');
    await expect(ask(path)).rejects.toThrow('/nowhere/jobs.ads');
  });
});
