import type { Columns } from '../../shared/export';
import { printable } from '../../shared/format';

/** Data, on stdout. Each line is made safe for a terminal. */
export function print(lines: string | readonly string[]): void {
  process.stdout.write(`${[lines].flat().map(printable).join('\n')}\n`);
}

/** One line of JSON, with the schema number that scripts check. */
export function printJson(value: object): void {
  print(JSON.stringify({ schema: 1, ...value }));
}

/** The same, for a list too long to hold as one string. */
export async function printJsonList(
  key: string,
  items: Iterable<object> | AsyncIterable<object>,
  rest = {},
): Promise<void> {
  const write = (json: string): boolean => process.stdout.write(printable(json));
  write(JSON.stringify({ schema: 1, ...rest, [key]: [] }).slice(0, -']}'.length));
  let separator = '';
  for await (const item of items) {
    write(separator + JSON.stringify(item));
    separator = ',';
  }
  print(']}');
}

export async function printCsv<Row>(rows: readonly Row[], columns: Columns<Row>): Promise<void> {
  const { toCsv } = await import('../../shared/export');
  process.stdout.write(toCsv(rows, columns));
}

/** Progress and problems, on stderr. */
export function warn(message: string): void {
  process.stderr.write(`rackwarden: ${message.split('\n').map(printable).join('\n  ')}\n`);
}

/**
 * A reader that leaves early, such as `head`, is no error: the command finishes its work and keeps its exit
 * code. Any other failure to write must not pass for a complete result.
 */
export function guardOutput(onFailure: (error: Error) => void): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') onFailure(error);
  });
  process.stderr.on('error', () => {});
}

const warned = new Set<string>();

/** For what several steps of one command run into, such as a cluster that is out of reach. */
export function warnOnce(message: string): void {
  if (!warned.has(message)) warn(message);
  warned.add(message);
}
