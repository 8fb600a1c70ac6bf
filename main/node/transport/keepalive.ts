/** A connection that stays silent for about a minute is given up, unless ssh_config sets ServerAliveInterval. */
export const KEEPALIVE_MS = 15_000;
export const KEEPALIVE_COUNT = 3;
