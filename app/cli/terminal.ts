import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { plural, printable } from '../../shared/format';
import type { Ask, Question, UnknownHostKey } from '../../shared/prompt';
import { warn } from './output';

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Null at the end of input (Ctrl-D). */
function readLine(label: string, echo: boolean): Promise<string | null> {
  const prompt = `${printable(label.trimEnd())} `;
  const output = echo ? process.stderr : new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  if (!echo) process.stderr.write(prompt);
  return new Promise((resolve) => {
    let answer: string | null = null;
    reader.on('close', () => {
      if (!echo || answer === null) process.stderr.write('\n');
      resolve(answer);
    });
    reader.on('SIGINT', () => {
      reader.close();
      process.kill(process.pid, 'SIGINT');
    });
    reader.question(prompt, (line) => {
      answer = line;
      reader.close();
    });
  });
}

let lastTurn: Promise<unknown> = Promise.resolve();

/** Many nodes may ask at once, and there is one keyboard. */
function inTurn<Answer>(converse: () => Promise<Answer>): Promise<Answer> {
  const turn = lastTurn.then(converse);
  lastTurn = turn;
  return turn;
}

/** Shows the lines, then asks. Only "y" or "yes" agrees. */
export function confirm(lines: readonly string[], question: string): Promise<boolean> {
  return inTurn(async () => {
    process.stderr.write(lines.map((line) => `${printable(line)}\n`).join(''));
    return /^y(es)?$/i.test((await readLine(`${question} [y/N]`, true))?.trim() ?? '');
  });
}

async function reviewHostKeys(keys: UnknownHostKey[]): Promise<string[] | null> {
  const lines = keys.map(({ host, keyType, fingerprint }) => `  ${host}  ${keyType}  ${fingerprint}`);
  const question = `Trust ${plural(keys.length, 'host key')}?`;
  const trusted = await confirm(['Not in known_hosts:', ...lines], question);
  return trusted ? keys.map((key) => key.fingerprint) : null;
}

async function readSecret({ title, fields }: Question & { kind: 'secret' }): Promise<string[] | null> {
  process.stderr.write(`${printable(title)}\n`);
  const values: string[] = [];
  for (const { label, echo } of fields) {
    const value = await readLine(label.trimEnd().replace(/[^:?]$/, '$&:'), echo);
    if (value === null) return null;
    values.push(value);
  }
  return values;
}

/** With no terminal it declines, and says what was asked and how to do without. */
export const askOnTerminal: Ask = async (question) => {
  if (canAsk())
    return question.kind === 'secret' ? inTurn(() => readSecret(question)) : reviewHostKeys(question.keys);
  warn(
    question.kind === 'secret'
      ? `no terminal to ask on (${question.title}); log in with a key that ssh-agent holds`
      : `no terminal to review ${plural(question.keys.length, 'unknown host key')} on; ` +
          'run this once from a terminal, or add to known_hosts',
  );
  return null;
};
