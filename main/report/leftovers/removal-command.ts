import type { ScannedItem } from './scan';

/** One word of printable ASCII. A shell without `$'…'` reads that form as a harmless word that names no file. */
function word(raw: string): string {
  if (/^[\w/][\w./-]*$/.test(raw)) return raw;
  if (/^[ -~]*$/.test(raw) && !/['\\!]/.test(raw)) return `'${raw}'`;
  return `$'${raw.replaceAll(/[^\w./-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}'`;
}

/**
 * It may be pasted late, twice or on another node, and the login may not see what other users have open. So it checks
 * as root what it rests on. Names are only ever arguments, and `find` follows no link and takes one owner's files.
 */
export function removalCommand(
  hostname: string,
  uid: number,
  items: readonly Pick<ScannedItem, 'kind' | 'rawName'>[],
): string {
  const paths = items.flatMap(({ kind, rawName }) => (kind === 'segment' ? [] : word(rawName)));
  const segments = items.flatMap(({ kind, rawName }) => (kind === 'segment' ? `${rawName}.0.${uid}` : []));
  const steps = [
    `[ "$(uname -n)" = "$0" ] || { echo "Run this on $0"; exit 1; }`,
    `pgrep -lU ${uid} && { echo "The owner is at work"; exit 1; }`,
  ];
  if (paths.length > 0)
    steps.push(
      'open=$(cd /proc && find [0-9]*/cwd [0-9]*/fd [0-9]*/map_files -maxdepth 1 -printf "%l/ " 2>/dev/null)',
      `for p; do case $open in *"$p/"*) echo In use:; ls -dq "$p";; *) find "$p" -xdev -uid ${uid} -delete;; esac; done`,
    );
  if (segments.length > 0)
    steps.push(
      `cat /proc/sysvipc/shm | while read -r _ id _ _ _ _ n u _; do case $id.$n.$u in ${segments.join('|')}) ipcrm -m $id;; esac; done`,
    );
  return [`sudo sh -c '${steps.join('; ')}'`, word(Buffer.from(hostname).toString('latin1')), ...paths].join(
    ' ',
  );
}
