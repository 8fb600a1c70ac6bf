export const EXIT = {
  clear: 0,
  /** Rogues were found, or a target of a reap remains. */
  found: 1,
  badInput: 2,
  /** The answer is incomplete. An unexpected failure also ends so, since 1 would read as "rogues found". */
  incomplete: 3,
} as const;
