export const EXIT = {
  clear: 0,
  /** Rogues were found, a target outlived its reap, or a check of the set-up failed. */
  found: 1,
  badInput: 2,
  /** The answer is incomplete. An unexpected failure also ends so, since 1 would read as "rogues found". */
  incomplete: 3,
} as const;
