import { InputError } from '../../../../shared/errors';
import { quoted } from '../../../../shared/hosts/limits';
import { hintForPort } from '../endpoint';
import { couldBeProcessCount, parsePort } from '../host-fields';
import { eachLine, type Line } from '../source';
import type { Format } from './format';

/** Open MPI's `n01 slots=4`, MPICH's `n01:4 ifhn=n01-ib`, or a bare count. */
const HAS_SETTING = /^\S+\s+(\d+$|(slots|(max[-_]slots)|count|cpu|port|user(name)?|ifhn|binding)\s*=[^,]*$)/i;
const COUNT_SUFFIX = /^([^:]+):(\d+)$/;

/** Only the numbers can tell counts from ports. */
function suffixesAreCounts(lines: readonly Line[]): boolean {
  const suffixed = lines.filter(({ text }) => /^[^\s:]+:\d/.test(text));
  const isCount = ({ text }: Line): boolean =>
    couldBeProcessCount(Number(/^[^\s:@]+:(\d+)(\s+\w+=|$)/.exec(text)?.[1]));
  return suffixed.length > 0 && suffixed.every(isCount);
}

function settingsOf(words: string[]): Map<string, string> {
  const settings = new Map<string, string>();
  for (const word of words.filter((word) => !/^\d+$/.test(word))) {
    const [, key, value] = /^(\w[\w-]*)=(.+)$/.exec(word) ?? [];
    if (key === undefined || value === undefined)
      throw new InputError(`${quoted(word)} is not a setting such as slots=4`);
    settings.set(key.toLowerCase(), value);
  }
  return settings;
}

export const mpiHostfile: Format = {
  recognises: ({ lines }) => lines.some(({ text }) => HAS_SETTING.test(text)) || suffixesAreCounts(lines),
  read({ lines }, table) {
    const counted = suffixesAreCounts(lines);
    eachLine(lines, ({ text }) => {
      const [hosts = '', ...words] = text.replace(/\s+/g, ' ').replace(/ ?= ?/g, '=').split(' ');
      const settings = settingsOf(words);
      const port = settings.get('port');
      for (const endpoint of table.endpoints(counted ? hosts.replace(COUNT_SUFFIX, '$1') : hosts)) {
        table.add({
          name: endpoint.name,
          user: settings.get('username') ?? settings.get('user') ?? endpoint.user,
          port: port === undefined ? endpoint.port : parsePort(port),
          hint: port === undefined ? hintForPort(endpoint.port) : undefined,
        });
      }
    });
    return 'MPI host file';
  },
};
