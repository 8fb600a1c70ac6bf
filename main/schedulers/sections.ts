import { randomBytes } from 'node:crypto';
import { runScript } from '../node/transport/run-script';
import { buildScript } from '../node/transport/script';
import type { Connection } from '../node/transport/transport';
import { MAX_REPLY_BYTES, REPLY_TIMEOUT_MS } from './adapter';
import { figure } from './resources';
import prelude from './sections.sh?raw';

const CAUSE_LENGTH = 300;

export interface Sections {
  /** Random, and never on a command line, so no job's name or comment can hold it. */
  marker: string;
  /** Throws if the script did not print it. */
  get(name: string): string;
  optional(name: string): string | null;
}

export function readSections(output: string, marker: string): Sections {
  const sections = new Map<string, string>();
  for (const part of output.split(`\n${marker} `).slice(1)) {
    const [name = ''] = part.split('\n', 1);
    sections.set(name, part.slice(name.length + 1));
  }
  if (!sections.has('end')) throw new Error('the reply was cut off');
  return {
    marker,
    get(name) {
      const text = sections.get(name);
      if (text === undefined) throw new Error(`the reply has no ${name}`);
      return text;
    },
    optional: (name) => sections.get(name) ?? null,
  };
}

/** Runs a script that prints its reply with the helpers of sections.sh. Rejects unless it ran to its end. */
export async function runSections(
  connection: Connection,
  purpose: string,
  variables: Record<string, string>,
  body: string,
): Promise<Sections> {
  const marker = `rw${randomBytes(8).toString('hex')}`;
  const script = buildScript(purpose, { ...variables, marker }, `${prelude}\n${body}\nheading end`);
  const { code, stdout, stderr } = await runScript(connection, script, {
    timeoutMs: REPLY_TIMEOUT_MS,
    maxBytes: MAX_REPLY_BYTES,
  });
  if (code === 0) return readSections(stdout, marker);
  const said = stderr.slice(-CAUSE_LENGTH).trim().replaceAll(/\s+/g, ' ');
  throw new Error(said === '' ? `the command exited with ${code}` : said);
}

/** The time in a section `now`, which holds the output of `date +%s`. */
export function clockOf(reply: Sections): number {
  const now = figure(reply.get('now').trim(), 1000);
  if (now === null) throw new Error('the reply does not give the time');
  return now;
}

/** `runSections` for scripts that share some variables and an opening. */
export function scriptRunner(shared: Record<string, string>, opening: string): typeof runSections {
  return (connection, purpose, variables, body) =>
    runSections(connection, purpose, { ...shared, ...variables }, opening + body);
}
