import { InputError } from '../../shared/errors';
import { formatCount } from '../../shared/format';

export const MAX_HOSTS = 100_000;
/** Repeats count too: a host in twenty groups is mentioned twenty times. */
export const MAX_MENTIONS = 2_000_000;
export const MAX_NAME_LENGTH = 255;
/** Of an inventory with all that it imports. */
export const MAX_INVENTORY_BYTES = 32 * 1024 * 1024;

export function checkHostCount(count: number): void {
  if (count > MAX_HOSTS) throw new InputError(`more than the limit of ${formatCount(MAX_HOSTS)} hosts`);
}

export function checkMentions(count: number): void {
  if (count > MAX_MENTIONS)
    throw new InputError(`hosts are named more than the limit of ${formatCount(MAX_MENTIONS)} times`);
}

/** A piece of the input for a message, cut short if it is long. */
export function quoted(text: string): string {
  return `"${text.length > 60 ? `${text.slice(0, 60)}…` : text}"`;
}
