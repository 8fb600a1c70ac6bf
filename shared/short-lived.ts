/** The name of the row that stands for an owner's processes that end before any sample can judge them. */
export const SHORT_LIVED_NAME = 'short-lived processes';

/** Linux hands out no PID above this, so such a row can never be taken for a process. */
export const LAST_REAL_PID = 2 ** 22;

export function isShortLived({ pid }: { pid: number }): boolean {
  return pid > LAST_REAL_PID;
}

export const NOTHING_TO_SIGNAL =
  'It stands for processes that end as fast as they come, so there is nothing to signal; stop what starts them';
