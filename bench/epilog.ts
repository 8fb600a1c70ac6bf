import { setTimeout as sleep } from 'node:timers/promises';
import { startEpilogLab } from '../e2e/support/epilog-lab';
import { disposable } from './real-nodes';
import { atMost, median, ms, type Row, type Trees } from './report';

const JOBS = 15;
const TIMES = '/run/epilog-times';

/** Around the whole of the manual's script, as slurmctld runs it. */
const TIMED = `#!/bin/bash
start=$EPOCHREALTIME
/opt/untimed.sh
echo "$start $EPOCHREALTIME" >>${TIMES}`;

export async function* epilog({ own }: Trees): AsyncGenerator<Row> {
  await using lab = disposable(await startEpilogLab('', {}, [process.execPath, own.cli]));
  await lab.head.run(
    `cd /opt; mv slurm-epilog.sh untimed.sh; install ${lab.write('timed', TIMED)} slurm-epilog.sh`,
  );
  for (const [work, script, ending, bound] of [
    ['a clean job', 'true', ': clean', 1],
    ['a job that leaves a process', 'setsid -f sleep 600; sleep 0.5', ': clean; 1 gone', null],
  ] as const) {
    await lab.head.run(`: >${TIMES}`);
    for (let count = 0; count < JOBS; count++) {
      await lab.submit('u2001', script, '-N 2');
      // Polling Slurm meanwhile would take the time that is measured.
      await sleep(2500);
      await lab.untilOnly(0);
    }
    const wrong = (await lab.outcomes()).slice(-JOBS).find((line) => !line.endsWith(ending));
    if (wrong) throw new Error(`The epilog did not do its work: ${wrong}`);
    const seconds = (await lab.head.run(`awk '{ print $2 - $1 }' ${TIMES}`)).trim().split('\n').map(Number);
    const worst = Math.max(...seconds);
    yield {
      work: `The epilog of ${work}, on two nodes, with the command's start`,
      figure: `median ${ms(median(seconds))}, worst of ${seconds.length} ${ms(worst)}`,
      ...(bound !== null && { reach: atMost(worst, bound, ' s') }),
    };
  }
}
