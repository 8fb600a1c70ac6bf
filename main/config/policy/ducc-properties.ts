import { Pair, parseLines } from 'dot-properties';
import { InputError } from '../../../shared/errors';
import type { PolicyEntry } from './entries';
import { parseUid } from './schema';

const MIN_UID = 'ducc.agent.node.metrics.sys.gid.max';
const EXEMPT_USERS = 'ducc.agent.rogue.process.user.exclusion.filter';
const EXEMPT_EXECUTABLES = 'ducc.agent.rogue.process.exclusion.filter';
const DEFAULT_MIN_UID = 500;

export interface DuccSettings {
  minUid: number;
  users: string[];
  executables: string[];
  /** The users. DUCC's stock list of executables names many that a site need not have. */
  entries: PolicyEntry[];
}

export function isDuccProperties(text: string, file: string): boolean {
  return /\.properties$/i.test(file) || /^[ \t]*ducc\.[\w.-]+[ \t]*=/m.test(text);
}

/** The properties that DUCC's agent finds rogues by. The many others in the file are not ours to check. */
export function parseDuccProperties(text: string, file: string): DuccSettings {
  const pairs = parseLines(text, true).filter((node) => node instanceof Pair);
  const named = (name: string): Pair | undefined => pairs.findLast(({ key }) => key.toLowerCase() === name);
  const lineOf = (pair?: Pair): number => text.slice(0, pair?.range?.[0]).split(/\r\n?|\n/).length;
  const fault = (pair: Pair, cause: string): InputError =>
    InputError.inFile(file, lineOf(pair), `${pair.key}: ${cause}`);
  if (pairs[0] && !pairs.some(({ key }) => key.toLowerCase().startsWith('ducc.'))) {
    throw fault(pairs[0], 'no property in this file starts with "ducc."');
  }

  function read<Value>(name: string, parse: (value: string) => Value): Value | undefined {
    const pair = named(name);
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

  const users = read(EXEMPT_USERS, list) ?? [];
  const line = lineOf(named(EXEMPT_USERS));
  return {
    minUid: read(MIN_UID, parseUid) ?? DEFAULT_MIN_UID,
    users,
    entries: users.map((user) => ({ key: 'exempt.users', kind: 'user', text: user, file, line, item: 0 })),
    executables: read(EXEMPT_EXECUTABLES, list) ?? [],
  };
}
