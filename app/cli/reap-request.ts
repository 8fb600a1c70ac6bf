import { InvalidArgumentError, Option, type Command } from 'commander';
import type { ReapAction, Selection } from '../../shared/contract/reap';
import { InputError } from '../../shared/errors';
import { parseProcessId } from '../../shared/process';
import { integerBetween, once, repeated, secondsBetween } from './option-parsers';

export interface RequestOptions {
  id?: string[];
  user?: string;
  job?: string;
  on?: string;
  where?: string;
  allRogues?: true;
  override?: true;
  grace?: number;
  signal?: string;
  pause?: true;
  resume?: true;
  renice?: number;
}

const FILTERS = ['user', 'job', 'where'];
const ACTIONS = ['grace', 'signal', 'pause', 'resume', 'renice'];
/** The numbers that are the same on every architecture. */
const SIGNAL_NUMBERS: Record<string, string> = {
  1: 'HUP',
  2: 'INT',
  3: 'QUIT',
  6: 'ABRT',
  9: 'KILL',
  14: 'ALRM',
  15: 'TERM',
};

function processId(text: string, earlier?: string[]): string[] {
  if (parseProcessId(text)) return repeated(text, earlier);
  throw new InvalidArgumentError('An id is HOST:BOOT:PID:START, as scan --explain and scan --json show it.');
}

function action(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.conflicts(ACTIONS.filter((name) => name !== option.attributeName()));
}

export function addRequestOptions(command: Command): Command {
  return command
    .optionsGroup('Which processes (--user, --job, --on and --where combine):')
    .addOption(
      new Option('--id <id...>', 'these processes, as scan names them')
        .argParser(processId)
        .conflicts([...FILTERS, 'on', 'allRogues']),
    )
    .option('--user <name>', "this user's rogues", once)
    .option('--job <id>', 'the rogues that this job left behind', once)
    .option('--on <hostlist>', 'the rogues on these nodes', once)
    .option('--where <query>', 'the rogues that match', once)
    .addOption(new Option('--all-rogues', 'every rogue').conflicts(FILTERS))
    .option('--override', 'with --id: act although the verdict is not rogue')
    .optionsGroup('What to do (choose one):')
    .addOption(
      action('--grace <seconds>', 'TERM, then KILL after this long (the default, with 5)').argParser(
        secondsBetween(0, 3600),
      ),
    )
    .addOption(action('--signal <name>', 'send one signal, such as KILL or USR1'))
    .addOption(action('--pause', 'stop them until resumed'))
    .addOption(action('--resume', 'let paused processes go on'))
    .addOption(action('--renice <nice>', 'change their priority').argParser(integerBetween(-20, 19)));
}

function selectionOf({ id, user, job, on, where, allRogues, override }: RequestOptions): Selection {
  if (id) return { kind: 'ids', ids: id, override: override ?? false, bulk: false };
  if (override) throw new InputError('--override needs --id');
  if ((user ?? job ?? on ?? where ?? allRogues) === undefined)
    throw new InputError('say which processes: --id, --user, --job, --on, --where or --all-rogues');
  return { kind: 'rogues', user, job, hosts: on, where };
}

async function actionOf({ grace, signal, pause, resume, renice }: RequestOptions): Promise<ReapAction> {
  const { DEFAULT_GRACE_SECONDS, SIGNALS } = await import('../../shared/contract/reap');
  const name = signal && (SIGNAL_NUMBERS[signal] ?? signal.toUpperCase().replace(/^SIG/, ''));
  if (pause || name === 'STOP') return { kind: 'pause' };
  if (resume || name === 'CONT') return { kind: 'resume' };
  if (renice !== undefined) return { kind: 'renice', nice: renice };
  if (name === undefined) return { kind: 'terminate', graceSeconds: grace ?? DEFAULT_GRACE_SECONDS };
  if (name === 'KILL') return { kind: 'kill' };
  const known = SIGNALS.find((candidate) => candidate === name);
  if (!known) throw new InputError(`--signal takes one of ${[...SIGNALS, 'STOP', 'CONT'].join(', ')}`);
  return { kind: 'signal', signal: known };
}

export interface Request {
  selection: Selection;
  action: ReapAction;
  despitePolicy?: string[];
}

export async function requestOf(options: RequestOptions): Promise<Request> {
  return { selection: selectionOf(options), action: await actionOf(options) };
}
