import { parse, stringify } from 'yaml';

const HIDDEN = '(only an admin sees this)';
/** Their commands and URLs hold passwords, and a chat's webhook is one. */
const SECRET_KEYS = new Set(['hooks', 'notify', 'scheduler']);

/** A policy's text for those who may not edit it. Comments go too, since old settings linger there. */
export function withoutAddresses(text: string): string {
  try {
    const settings: unknown = parse(text, { logLevel: 'error', merge: true });
    return stringify(settings, (key: unknown, value: unknown) =>
      SECRET_KEYS.has(String(key)) && !(typeof value === 'string' && /^\w+$/.test(value)) ? HIDDEN : value,
    );
  } catch {
    return `# It cannot be read ${HIDDEN}\n`;
  }
}
