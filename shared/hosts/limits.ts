import { InputError } from '../errors';
import { formatCount } from '../format';

export const MAX_HOSTS = 100_000;
/** Repeats count too: a host in twenty groups is mentioned twenty times. */
const MAX_MENTIONS = 2_000_000;
export const MAX_NAME_LENGTH = 255;
/** Of an inventory with all that it imports. */
export const MAX_INVENTORY_BYTES = 16 * 1024 * 1024;
export const MAX_LINES = 1_000_000;
export const MAX_LINE_LENGTH = 2_000_000;
export const MAX_IMPORT_DEPTH = 16;
export const MAX_FOLDER_ENTRIES = 10_000;
export const MAX_JUMPS = 8;
export const MAX_NESTING = 64;
/** Keys and values in YAML or JSON, with each alias counted as what it stands for. */
export const MAX_VALUES = 1_000_000;
/** The parser holds them all at once. A host with an address takes about thirteen. */
export const MAX_YAML_TOKENS = 600_000;

export function checkLimit(count: number, limit: number, what: string): void {
  if (count > limit) throw new InputError(`more than the limit of ${formatCount(limit)} ${what}`);
}

export function checkHostCount(count: number): void {
  checkLimit(count, MAX_HOSTS, 'hosts');
}

export function checkMentions(count: number): void {
  checkLimit(count, MAX_MENTIONS, 'mentions of hosts, counting repeats and groups');
}

/** A piece of the input for a message, cut short if it is long. */
export function quoted(text: string): string {
  return `"${text.length > 60 ? `${text.slice(0, 60)}…` : text}"`;
}
