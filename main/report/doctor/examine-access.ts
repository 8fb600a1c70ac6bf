import type { DoctorCheck, DoctorResult } from '../../../shared/contract/doctor';
import type { JudgedNode } from '../../fleet/judged-node';
import { CollectorEnded } from '../../node/collect/link';
import { ADOPT_FIX } from '../../node/transport/failure-causes';
import { isBastionFailure } from '../../node/transport/failures';
import { ConnectionError } from '../../node/transport/transport';
import { failed, ok, warning } from './result';

/** The steps to a running collector, in order, each with what to say if it works. */
const STEPS: DoctorResult[] = [
  ok('connection', 'reachable'),
  ok('host-key', 'host key accepted'),
  ok('login', 'logged in'),
  ok('tools', 'sh and awk run the collector'),
];

const CHECK_OF_KIND: Record<ConnectionError['kind'], DoctorCheck> = {
  configuration: 'connection',
  network: 'connection',
  'host-key': 'host-key',
  login: 'login',
};

const COMMAND_NOT_FOUND = 127;

function explain(failure: Error): DoctorResult {
  const { message } = failure;
  if (failure instanceof ConnectionError) return failed(CHECK_OF_KIND[failure.kind], message, failure.fix);
  if (failure instanceof CollectorEnded && failure.status === COMMAND_NOT_FOUND)
    return failed('tools', message, 'Install awk on the node: mawk, gawk and BusyBox all work.');
  return failed(
    'tools',
    message,
    'Check that `ssh NODE sh -c date` prints the date: the account needs a shell, and no forced command.',
  );
}

/** The steps that worked, and the one that did not. */
export function examineAccess({ state, failure, snapshot }: JudgedNode): DoctorResult[] {
  const adopted = [...(snapshot?.ownPids ?? [])].some(
    (pid) => snapshot?.processes.get(pid)?.container?.kind === 'slurm',
  );
  const problems: DoctorResult[] = [];
  if (adopted) {
    const message = 'pam_slurm_adopt has put the login into a job, so the link ends when that job does';
    problems.push(warning('login', message, ADOPT_FIX));
  }
  if (state === 'stale')
    problems.push(failed('connection', 'the node has stopped answering', 'Check its load and its network.'));
  if (snapshot) return STEPS.map((step) => problems.find(({ check }) => check === step.check) ?? step);

  const problem = failure
    ? explain(failure)
    : failed('connection', 'still connecting', 'Answer any open question, then check again.');
  const reached = STEPS.findIndex(({ check }) => check === problem.check);
  // Behind a bastion that has failed, nothing is known about the node itself.
  return [
    ...STEPS.slice(0, failure instanceof ConnectionError && isBastionFailure(failure) ? 0 : reached),
    problem,
  ];
}
