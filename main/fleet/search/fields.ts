import { RE2JS } from 're2js';
import { InputError } from '../../../shared/errors';
import {
  listFigures,
  NODE_FIGURES,
  PROCESS_FIGURES,
  type ProcessFigure,
  type Unit,
} from '../../../shared/figures';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { REASONS, VERDICTS, type Judgement } from '../../../shared/verdict';
import { memoised } from '../../base/memoise';
import { nearMiss } from '../../config/policy/near-miss';
import { parseDuration, parsePercent, parseSize } from '../../config/policy/quantities';
import { namesOfContainer } from '../../node/model/container-names';
import { figureReader } from '../../node/model/process-columns';
import type { ColumnTest } from '../../node/model/row-selection';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { ownersIn, type Owner } from '../../rules/owners';
import type { JudgedNode } from '../judged-node';
import type { Operator, Term } from './terms';

/** Null where the process has no such figure: then neither the term nor its negation matches. */
export type Test = ((process: Process) => boolean | null) & {
  /** Every process that it holds for is within these bounds. */
  bounds?: Extract<ColumnTest, { figure: string }>;
  /** It looks at nothing else of a process. */
  field?: 'judgement';
};

/** A term made ready for one node. A boolean is the answer for all its processes. */
export type Matcher = (node: JudgedNode, snapshot: NodeSnapshot) => Test | boolean;

interface Field {
  example: string;
  compile: (term: Term) => Matcher;
}

const COMPARE: Record<Operator, (figure: number, wanted: number) => boolean> = {
  ':': (figure, wanted) => figure === wanted,
  '>': (figure, wanted) => figure > wanted,
  '>=': (figure, wanted) => figure >= wanted,
  '<': (figure, wanted) => figure < wanted,
  '<=': (figure, wanted) => figure <= wanted,
};

function valuesOf({ field, operator, value }: Term): string[] {
  if (operator !== ':')
    throw new InputError(`${field} is not a number, so it takes ":" and not "${operator}"`);
  const values = value.split(',').map((item) => item.trim());
  if (values.includes('')) throw new InputError(`${field} has a comma with no value beside it`);
  return values;
}

function parseWhole(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InputError(`"${text}" is not a whole number`);
  return Number(text);
}

function parseDecimal(text: string): number {
  if (!/^\d+(?:[.]\d+)?$/.test(text)) throw new InputError(`"${text}" is not a number`);
  return Number(text);
}

function parseSeconds(text: string): number {
  return parseDuration(text) / 1000;
}

function figure(
  example: string,
  parse: (text: string) => number,
  read: (process: Process, snapshot: NodeSnapshot) => number | null,
  column?: ProcessFigure,
): Field {
  return {
    example,
    compile: (term) => {
      const wanted = (term.operator === ':' ? valuesOf(term) : [term.value]).map(parse);
      const [first = NaN] = wanted;
      const compare = COMPARE[term.operator];
      const low = term.operator.startsWith('<') ? -Infinity : Math.min(...wanted);
      const high = term.operator.startsWith('>') ? Infinity : Math.max(...wanted);
      const bounds = column && { figure: column, low, high };
      return (_, snapshot) => {
        const test: Test = (process) => {
          const value = read(process, snapshot);
          if (value === null) return null;
          return wanted.length === 1 ? compare(value, first) : wanted.includes(value);
        };
        return Object.assign(test, { bounds });
      };
    },
  };
}

/** Whole names, in any letter case, with `*` for any run of characters. */
function namesTest(term: Term): (name: string) => boolean {
  const globs = valuesOf(term).map((glob) =>
    glob
      .split('*')
      .map((part) => RE2JS.quote(part))
      .join('.*'),
  );
  const pattern = RE2JS.compile(globs.join('|'), RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
  return memoised((name: string) => pattern.testExact(name));
}

function named(
  example: string,
  read: (process: Process, node: JudgedNode) => (string | null | undefined)[],
): Field {
  return {
    example,
    compile: (term) => {
      const isWanted = namesTest(term);
      return (node) => (process) =>
        read(process, node).some((name) => typeof name === 'string' && isWanted(name));
    },
  };
}

function judged<Word extends string>(
  example: string,
  words: readonly Word[],
  has: (judgement: Judgement, wanted: readonly string[]) => boolean,
): Field {
  return {
    example,
    compile: (term) => {
      const wanted = valuesOf(term).map((value) => value.toLowerCase());
      const wrong = wanted.find((value) => !words.some((word) => word === value));
      if (wrong !== undefined) {
        const meant = nearMiss(wrong, words);
        const advice = meant === null ? `it is one of ${words.join(', ')}` : `did you mean "${meant}"?`;
        throw new InputError(`"${wrong}" is not a ${term.field}; ${advice}`);
      }
      const isRoguesOnly = wanted.every((value) => value === 'rogue');
      return ({ rogues, judgements }) => {
        if (isRoguesOnly && rogues.length === 0) return false;
        const test: Test = (process) => {
          const judgement = judgements.get(process);
          return judgement ? has(judgement, wanted) : null;
        };
        return Object.assign(test, { field: 'judgement' as const });
      };
    },
  };
}

/** A literal, so it takes time in proportion to the text. */
export function commandTest(text: string): (process: Process) => boolean {
  const literal = new RegExp(text.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'i');
  // A job's ranks run the same command, and all nodes the same kernel threads.
  const isIn = memoised((command: string) => literal.test(command));
  return (process) => isIn(process.args || process.name);
}

const user: Field = {
  example: 'user:u2001',
  compile: (term) => {
    const isWanted = namesTest(term);
    return (_, snapshot) => {
      const ownerOf = ownersIn(snapshot);
      const matches = memoised(({ name, uid, naming }: Owner) =>
        isWanted(name) || isWanted(String(uid)) ? true : naming === 'pending' ? null : false,
      );
      // Neighbours in the process table mostly have one owner, and this runs for every process of the fleet.
      let last: (Pick<Process, 'uid' | 'container'> & { answer: boolean | null }) | undefined;
      return (process) => {
        const { uid, container } = process;
        if (last?.uid !== uid || last.container !== container) {
          const owner = ownerOf(process);
          last = { uid, container, answer: owner && matches(owner) };
        }
        return last.answer;
      };
    };
  },
};

const host: Field = {
  example: 'host:n[01-16]',
  compile: (term) => {
    if (!term.value.includes('[')) {
      const isWanted = namesTest(term);
      return (node) => isWanted(node.host.name);
    }
    const names = new Set(expandHostList(term.value.toLowerCase()));
    return (node) => names.has(node.host.name.toLowerCase());
  },
};

const PARSERS: Record<Unit, (text: string) => number> = {
  percent: parsePercent,
  bytes: parseSize,
  bytesPerSecond: (text) => parseSize(text.replace(/\/s$/, '')),
  seconds: parseSeconds,
  count: parseWhole,
  decimal: parseDecimal,
};

const OF_PROCESSES = listFigures(PROCESS_FIGURES).flatMap(({ name, unit, search }) =>
  search ? [[search[0], figure(search[1], PARSERS[unit], figureReader(name), name)] as const] : [],
);
const OF_NODES = listFigures(NODE_FIGURES).flatMap(({ name, unit, search }) =>
  search ? [[search[0], figure(search[1], PARSERS[unit], (_, { usage }) => usage[name])] as const] : [],
);

/** In the order that they are tried, which is the cheapest first. */
export const FIELDS = new Map<string, Field>(
  Object.entries({
    host,
    group: {
      example: 'group:gpu',
      compile: (term) => {
        const isWanted = namesTest(term);
        return (node) => node.host.groups.some(isWanted);
      },
    },
    ...Object.fromEntries(OF_NODES),
    user,
    pid: figure('pid:4711', parseWhole, ({ pid }) => pid),
    ppid: figure('ppid:1', parseWhole, ({ ppid }) => ppid),
    uid: figure('uid>=1000', parseWhole, ({ uid }) => uid),
    ...Object.fromEntries(OF_PROCESSES),
    age: figure(
      'age>1d',
      parseSeconds,
      ({ startSeconds }, { uptimeSeconds }) => uptimeSeconds - startSeconds,
    ),
    nice: figure('nice<0', parseWhole, ({ nice }) => nice),
    gpus: figure('gpus>0', parseWhole, ({ gpus }) => gpus.length),
    verdict: judged('verdict:rogue', VERDICTS, ({ verdict }, wanted) => wanted.includes(verdict)),
    reason: judged('reason:job-ended', REASONS, ({ reason }, wanted) => wanted.includes(reason)),
    flag: judged('flag:foreign-gpu', ['outside-job-limits', 'foreign-gpu'], ({ flags }, wanted) =>
      flags.some((flag) => wanted.includes(flag)),
    ),
    state: {
      example: 'state:D',
      compile: (term) => {
        const wanted = valuesOf(term).map((state) => state.toUpperCase());
        if (wanted.some((state) => state.length > 1))
          throw new InputError('A state is one letter: R, S, D, T, Z or I');
        return () => (process) => wanted.includes(process.state.toUpperCase());
      },
    },
    name: named('name:java', ({ name }) => [name]),
    job: named('job:4242', (process, node) => [process.container?.job, node.judgements.get(process)?.job]),
    container: named('container:docker', ({ container }) => (container ? namesOfContainer(container) : [])),
    cmd: {
      example: 'cmd:train.py',
      compile: ({ value }) => {
        const test = commandTest(value);
        return () => test;
      },
    },
  } satisfies Record<string, Field>),
);

export const FIELD_ALIASES = new Map(
  Object.entries({
    node: 'host',
    memory: 'mem',
    rss: 'mem',
    gpu: 'gpus',
    command: 'cmd',
    args: 'cmd',
    owner: 'user',
  }),
);
