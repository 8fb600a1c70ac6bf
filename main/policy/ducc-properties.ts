import { Pair, parseLines } from 'dot-properties';
import { InputError } from '../../shared/errors';
import { parseUid } from './schema';

const MIN_UID = 'ducc.agent.node.metrics.sys.gid.max';
const EXEMPT_USERS = 'ducc.agent.rogue.process.user.exclusion.filter';
const EXEMPT_EXECUTABLES = 'ducc.agent.rogue.process.exclusion.filter';
const DEFAULT_MIN_UID = 500;

export interface DuccSettings {
  minUid: number;
  users: string[];
  executables: string[];
}

export function isDuccProperties(text: string, file: string): boolean {
  return /\.properties$/i.test(file) || /^[ \t]*ducc\.[\w.-]+[ \t]*=/m.test(text);
}

/** The properties that DUCC's agent finds rogues by. The many others in the file are not ours to check. */
export function parseDuccProperties(text: string, file: string): DuccSettings {
  const pairs = parseLines(text, true).filter((node) => node instanceof Pair);
  const fault = (pair: Pair, cause: string): InputError =>
    InputError.inFile(file, text.slice(0, pair.range?.[0]).split(/\r\n?|\n/).length, `${pair.key}: ${cause}`);
  if (pairs[0] && !pairs.some(({ key }) => key.toLowerCase().startsWith('ducc.'))) {
    throw fault(pairs[0], 'no property in this file starts with "ducc."');
  }

  function read<Value>(name: string, parse: (value: string) => Value): Value | undefined {
    const pair = pairs.findLast(({ key }) => key.toLowerCase() === name);
    if (!pair || pair.value.trim() === '') return undefined;
    try {
      if (pair.value.includes('${'))
        throw new InputError('${…} is not expanded here; write the value itself');
      return parse(pair.value.trim().replace(/^(["'])(.*)\1$/, '$2'));
    } catch (error) {
      throw error instanceof InputError ? fault(pair, error.message) : error;
    }
  }
  const list = (value: string): string[] => value.split(/[,;\s]+/).filter((item) => item !== '');

  return {
    minUid: read(MIN_UID, parseUid) ?? DEFAULT_MIN_UID,
    users: read(EXEMPT_USERS, list) ?? [],
    executables: read(EXEMPT_EXECUTABLES, list) ?? [],
  };
}
