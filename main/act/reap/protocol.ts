/**
 * The lines that cross a reap's channel. The script gets the variables `marker`, `boot` and `hold_seconds`. It
 * greets with `MARKER ready`, or with `MARKER rebooted` or `MARKER unprivileged` and exits. It then answers each
 * command with any number of `MARKER STATUS PID START [STATE]` lines and one `MARKER done`, until end of input.
 *
 * A TARGET is `PID:START`. UNTIL is an uptime in seconds after which the evidence is too old to act on.
 * ```
 * check TARGET…               alive (with its state letter) | gone
 * signal NAME UNTIL TARGET…   sent | gone | reused | denied | late, and `child` for each child of a target
 * renice NICE UNTIL TARGET…   sent | gone | denied | late
 * hold UNTIL TARGET…          sent | gone | reused | denied | late. They stay stopped, and so do the descendants
 *                             that share their owner and cgroup: each of those is a `child`
 * skip PID…                   `hold` does not descend into these
 * release                     continues what `hold` stopped, as does any end of the script
 * tell UID TEXT               `told REACHED FOUND`: writes to the user's terminals; TEXT is for `printf %b`
 * log TEXT                    a line for the node's syslog
 * ```
 * `reused` means that the PID changed hands between the check and STOP: it got STOP and CONT, and nothing else.
 */
export const REAP_PURPOSE = 'reap';

const ANSWER_STATUSES = ['alive', 'gone', 'sent', 'reused', 'denied', 'late', 'child', 'told'] as const;
type AnswerStatus = (typeof ANSWER_STATUSES)[number];

export interface Answer {
  status: AnswerStatus;
  /** `PID:START`, or for `told`, `REACHED:FOUND`. */
  key: string;
  state: string | null;
}

/** Reads what follows the marker. Null for anything that the script would not print. */
export function parseAnswer(text: string): Answer | null {
  const [, word, first, second, state = null] = /^([a-z]+) (\d{1,10}) (\d{1,15})(?: (\w))?$/.exec(text) ?? [];
  const status = ANSWER_STATUSES.find((known) => known === word);
  return status ? { status, key: `${first}:${second}`, state } : null;
}
