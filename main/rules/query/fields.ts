import { RE2JS } from 're2js';
import type { Origin } from '../../../shared/contract/rogues';
import { listFigures, NODE_FIGURES, PROCESS_FIGURES, type ProcessFigure } from '../../../shared/figures';
import type { Host } from '../../../shared/host';
import type { Judgement } from '../../../shared/verdict';
import { memoised } from '../../base/memoise';
import type { Clause } from '../../config/policy/query/parse-query';
import type { Operator } from '../../config/policy/query/terms';
import type { Masker } from '../../config/policy/secret-patterns';
import { namesOfContainer } from '../../node/model/container-names';
import { figureReader } from '../../node/model/process-columns';
import type { ColumnTest } from '../../node/model/row-selection';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { ownersIn, type Owner } from '../owners';
import { originOf } from '../process-origin';

/** What a query reads of a node, beside its frame. */
export interface QueriedNode {
  readonly host: Pick<Host, 'name' | 'groups'>;
  readonly judgements: Pick<ReadonlyMap<Process, Judgement>, 'get'>;
  readonly rogues?: readonly Process[];
  /** Command lines are searched as this leaves them. */
  readonly searchedAs?: Masker;
  /** It may ask the node about its logins. */
  originOf?(process: Process): Origin | null;
}

/** Null where the process has no such figure: then neither the term nor its negation matches. */
export type Test = ((process: Process) => boolean | null) & {
  /** Every process that it holds for is within these bounds. */
  bounds?: Extract<ColumnTest, { figure: string }>;
  /** It looks at nothing else of a process. */
  field?: 'judgement';
};

/** A term made ready for one node. A boolean is the answer for all its processes. */
export type Matcher = (node: QueriedNode, snapshot: NodeSnapshot) => Test | boolean;

type Field = (clause: Clause) => Matcher;

const KERNEL_NAME_LENGTH = 15;

const COMPARE: Record<Operator, (figure: number, wanted: number) => boolean> = {
  ':': (figure, wanted) => figure === wanted,
  '>': (figure, wanted) => figure > wanted,
  '>=': (figure, wanted) => figure >= wanted,
  '<': (figure, wanted) => figure < wanted,
  '<=': (figure, wanted) => figure <= wanted,
};

export function figureTest({ operator, numbers }: Clause): (value: number | null) => boolean | null {
  const [first = NaN] = numbers;
  const compare = COMPARE[operator];
  return (value) => {
    if (value === null) return null;
    return numbers.length === 1 ? compare(value, first) : numbers.includes(value);
  };
}

function figure(
  read: (process: Process, snapshot: NodeSnapshot) => number | null,
  column?: ProcessFigure,
): Field {
  return (clause) => {
    const { operator, numbers } = clause;
    const passes = figureTest(clause);
    const low = operator.startsWith('<') ? -Infinity : Math.min(...numbers);
    const high = operator.startsWith('>') ? Infinity : Math.max(...numbers);
    const bounds = column && { figure: column, low, high };
    return (_, snapshot) => Object.assign((process: Process) => passes(read(process, snapshot)), { bounds });
  };
}

/** Whole names, in any letter case, with `*` for any run of characters. */
export function namesTest(names: readonly string[]): (name: string) => boolean {
  const whole = new Set(names.map((name) => name.toLowerCase()));
  const globs = names
    .filter((name) => name.includes('*'))
    .map((glob) =>
      glob
        .split('*')
        .map((part) => RE2JS.quote(part))
        .join('.*'),
    );
  const pattern = globs.length > 0 && RE2JS.compile(globs.join('|'), RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
  return memoised((name: string) => whole.has(name.toLowerCase()) || (pattern && pattern.testExact(name)));
}

function named(read: (process: Process, node: QueriedNode) => (string | null | undefined)[]): Field {
  return ({ names }) => {
    const isWanted = namesTest(names);
    return (node) => (process) =>
      read(process, node).some((name) => typeof name === 'string' && isWanted(name));
  };
}

function judged(has: (judgement: Judgement, wanted: readonly string[]) => boolean): Field {
  return ({ names }) => {
    const isRoguesOnly = names.every((name) => name === 'rogue');
    return ({ rogues, judgements }) => {
      if (isRoguesOnly && rogues?.length === 0) return false;
      const test: Test = (process) => {
        const judgement = judgements.get(process);
        return judgement ? has(judgement, names) : null;
      };
      return Object.assign(test, { field: 'judgement' as const });
    };
  };
}

/** A literal, so it takes time in proportion to the text. */
function commandTest(text: string): (node: QueriedNode) => (process: Process) => boolean {
  const literal = new RegExp(text.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'i');
  const testAs = memoised((mask: Masker | undefined) => {
    // A job's ranks run the same command, and all nodes the same kernel threads.
    const isIn = memoised((command: string) => literal.test(mask ? mask(command) : command));
    return (process: Process) => isIn(process.args || process.name);
  });
  return ({ searchedAs }) => testAs(searchedAs);
}

/** Plain text is looked for in the command line, and may also be a whole user name or a PID. */
const text: Field = ({ value }) => {
  const commandTestOn = commandTest(value);
  const user = value.toLowerCase();
  const pid = /^\d+$/.test(value) ? Number(value) : -1;
  return (node, { userNames }) => {
    const inCommand = commandTestOn(node);
    let uid = -1;
    for (const [id, name] of userNames) if (name?.toLowerCase() === user) uid = id;
    return pid === -1 && uid === -1
      ? inCommand
      : (process) => process.pid === pid || process.uid === uid || inCommand(process);
  };
};

const user: Field = ({ names }) => {
  const isWanted = namesTest(names);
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
};

const origin: Field =
  ({ names }) =>
  (node, snapshot) =>
  (scanned) => {
    // A scan lends one object for every row, and a login is remembered for the lasting one.
    const process = snapshot.processes.get(scanned.pid) ?? scanned;
    const plain = originOf(process, snapshot);
    const found = plain?.provisional ? (node.originOf?.(process) ?? plain) : plain;
    if (found === null) return false;
    if (names.includes(found.kind)) return true;
    if (names.includes('detached') && found.label.startsWith('detached')) return true;
    return found.provisional && names.some((kind) => kind === 'cron' || kind === 'ssh') ? null : false;
  };

function ofNode(read: (host: QueriedNode['host']) => readonly string[]): Field {
  return ({ names }) => {
    const isWanted = namesTest(names);
    return (node) => read(node.host).some(isWanted);
  };
}

const FIELDS: Partial<Record<string, Field>> = {
  ...Object.fromEntries([
    ...listFigures(PROCESS_FIGURES).flatMap(({ name, search }) =>
      search ? [[search[0], figure(figureReader(name), name)] as const] : [],
    ),
    ...listFigures(NODE_FIGURES).flatMap(({ name, search }) =>
      search ? [[search[0], figure((_, { usage }) => usage[name])] as const] : [],
    ),
  ]),
  host: ofNode(({ name }) => [name]),
  group: ofNode(({ groups }) => groups),
  user,
  pid: figure(({ pid }) => pid),
  ppid: figure(({ ppid }) => ppid),
  uid: figure(({ uid }) => uid),
  age: figure(({ startSeconds }, { uptimeSeconds }) => uptimeSeconds - startSeconds),
  nice: figure(({ nice }) => nice),
  gpus: figure(({ gpus }) => gpus.length),
  verdict: judged(({ verdict }, wanted) => wanted.includes(verdict)),
  reason: judged(({ reason }, wanted) => wanted.includes(reason)),
  flag: judged(({ flags }, wanted) => flags.some((flag) => wanted.includes(flag))),
  state:
    ({ names }) =>
    () =>
    (process) =>
      names.includes(process.state.toUpperCase()),
  name: (clause) => {
    const cut = clause.names.map((name) => (name.includes('*') ? name : name.slice(0, KERNEL_NAME_LENGTH)));
    return named(({ name }) => [name])({ ...clause, names: [...clause.names, ...cut] });
  },
  job: named((process, node) => [process.container?.job, node.judgements.get(process)?.job]),
  container: named(({ container }) => (container ? namesOfContainer(container) : [])),
  cmd: ({ value }) => commandTest(value),
  origin,
};

/** It remembers the names and commands that it has met, so it must not outlive one search or one frame. */
export function matcherOf(clause: Clause): Matcher {
  const field = clause.field === null ? text : FIELDS[clause.field];
  if (!field) throw new Error(`the field ${clause.field} is read but not tested`);
  return field(clause);
}
