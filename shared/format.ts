/** Stands for a figure that was not measured. */
export const NOT_MEASURED = '–';

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

/** One decimal below ten, none above: enough to compare by, and steady from frame to frame. */
function rounded(value: number): string {
  return Math.abs(value) < 9.95 ? value.toFixed(1) : formatCount(value);
}

function twoDigits(value: number): string {
  return String(value).padStart(2, '0');
}

/** "12,345" */
export function formatCount(count: number | null): string {
  return count === null ? NOT_MEASURED : String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "1 node", "2 processes" */
export function plural(count: number, singular: string, many?: string): string {
  const noun = count === 1 ? singular : (many ?? `${singular}${singular.endsWith('s') ? 'es' : 's'}`);
  return `${formatCount(count)} ${noun}`;
}

/** "512 B", "1.5 GiB", "240 MiB" */
export function formatBytes(bytes: number | null): string {
  if (bytes === null) return NOT_MEASURED;
  let value = bytes;
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit < BYTE_UNITS.length - 1; unit++) value /= 1024;
  return `${unit === 0 ? Math.round(value) : rounded(value)} ${BYTE_UNITS[unit]}`;
}

/** "40 MiB/s" */
export function formatByteRate(bytes: number | null): string {
  return bytes === null ? NOT_MEASURED : `${formatBytes(bytes)}/s`;
}

/** "0.4%", "180%". For CPU, 100 is one busy core. */
export function formatPercent(percent: number | null): string {
  return percent === null ? NOT_MEASURED : `${rounded(percent)}%`;
}

/** Cores or core-hours: "0.3", "128" */
export function formatDecimal(value: number | null): string {
  return value === null ? NOT_MEASURED : rounded(value);
}

/** The two largest units: "45s", "3m 05s", "2h 10m", "3d 4h" */
export function formatDuration(seconds: number | null): string {
  if (seconds === null) return NOT_MEASURED;
  const whole = Math.max(0, Math.floor(seconds));
  const minutes = Math.floor(whole / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${twoDigits(minutes % 60)}m`;
  return minutes > 0 ? `${minutes}m ${twoDigits(whole % 60)}s` : `${whole}s`;
}

/** "3m 05s ago". Both times are wall-clock milliseconds. */
export function formatAgo(at: number | null, now: number): string {
  return at === null ? NOT_MEASURED : `${formatDuration((now - at) / 1000)} ago`;
}

/** Local time: "14:02", or "14:02:09" with seconds. */
export function formatTime(at: number | null, { seconds = false } = {}): string {
  if (at === null) return NOT_MEASURED;
  const date = new Date(at);
  const fields = [date.getHours(), date.getMinutes(), ...(seconds ? [date.getSeconds()] : [])];
  return fields.map(twoDigits).join(':');
}

/** Local time: "2027-01-31 14:02:09" */
export function formatDateTime(at: number | null): string {
  if (at === null) return NOT_MEASURED;
  const date = new Date(at);
  const day = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map(twoDigits).join('-');
  return `${day} ${formatTime(at, { seconds: true })}`;
}

/** Controls (which start every escape code), line separators and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/**
 * Text from a node or a file, as one line that cannot move a cursor or reorder its neighbours.
 * What it replaces stays visible, spelled as in JSON; so JSON on one line keeps its meaning.
 */
export function printable(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
