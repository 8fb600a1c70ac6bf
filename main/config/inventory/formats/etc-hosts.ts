import { isIP } from 'node:net';
import { InputError } from '../../../../shared/errors';
import { quoted } from '../../../../shared/hosts/limits';
import { eachLine, fieldsOf, type Line } from '../source';
import type { Format } from './format';

/** What every machine's file holds: itself, multicast groups, and names that are blocked. */
const STOCK_NAME = /^(localhost\d?(\..*)?|ip6-.*|broadcasthost)$/i;
const STOCK_ADDRESSES = new Set(['127.0.1.1', '0.0.0.0', '::']);

function isEntry(line: Line): boolean {
  const [address = '', name = ''] = fieldsOf(line, 2);
  return isIP(address) !== 0 && /^[\w.-]*[a-z][\w.-]*$/i.test(name.slice(0, 300));
}

/** A file that is plainly one stays one however many of its lines are bad, so that they are not taken for hosts. */
function isHostsFile(lines: readonly Line[]): boolean {
  const entries = lines.filter(isEntry);
  const names = new Set(entries.map((line) => fieldsOf(line, 2)[1] ?? ''));
  return (
    entries.length * 2 > lines.length ||
    [...names].some((name) => STOCK_NAME.test(name)) ||
    (names.size > 1 && entries[0] === lines[0])
  );
}

export const etcHosts: Format = {
  recognises: ({ lines }) => isHostsFile(lines),
  read({ lines }, table) {
    const seen = new Set<string>();
    eachLine(lines, (line) => {
      const [address = '', ...names] = fieldsOf(line);
      const [name] = names;
      if (!isIP(address) || name === undefined)
        throw new InputError(`${quoted(line.text)} is not an IP address followed by a name`);
      if (STOCK_ADDRESSES.has(address) || names.some((alias) => STOCK_NAME.test(alias))) return;
      // The resolver, too, takes a name's first address.
      if (!seen.has(name.toLowerCase())) table.add({ name, address });
      seen.add(name.toLowerCase());
    });
    return 'hosts file';
  },
};
