import type { ReapAction } from '../../../shared/contract/reap';
import { formatDuration, plural, printable } from '../../../shared/format';
import type { ProcessView } from '../../../shared/process';
import { formatUtc } from '../../../shared/notices';
import { mention } from './events';

const MAX_LISTED = 10;

export function fateOf(action: ReapAction): string {
  switch (action.kind) {
    case 'terminate':
    case 'kill':
      return 'ended';
    case 'signal':
      return `sent ${action.signal}`;
    case 'pause':
      return 'paused';
    case 'resume':
      return 'resumed';
    case 'renice':
      return `reniced to ${action.nice}`;
  }
}

/** What an owner reads on their terminals, as the TEXT of a `tell` command. */
export function warningText(
  processes: readonly Pick<ProcessView, 'host' | 'pid' | 'args' | 'explanation' | 'verdict'>[],
  action: ReapAction,
  seconds: number,
  deadline: number,
): string {
  const [first] = processes;
  const when = formatUtc(deadline);
  const unlisted = processes.length - MAX_LISTED;
  const reprieve = first?.verdict === 'rogue' ? ', or that your allocation covers by then,' : '';
  const lines = [
    '',
    `Rackwarden: ${plural(processes.length, 'process')} of yours on ${first?.host} will be ${fateOf(action)}`,
    `in ${formatDuration(seconds)}, at ${when}:`,
    ...processes.slice(0, MAX_LISTED).map((process) => `  ${mention(process)}`),
    ...(unlisted > 0 ? [`  and ${unlisted} more`] : []),
    `Why: ${first?.explanation}`,
    `A process that you end${reprieve} is left alone.`,
    '',
  ];
  return lines.map((line) => printable(line).replaceAll('\\', '\\\\')).join('\\r\\n');
}
