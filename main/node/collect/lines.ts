import { MAX_LINE_CHARS } from './limits';

/** Returns a function that takes chunks of text. It throws once a line outgrows the limit. */
export function splitLines(onLine: (line: string) => void): (chunk: string) => void {
  let unfinished = '';
  return (chunk) => {
    const lines = (unfinished + chunk).split('\n');
    unfinished = lines.pop() || '';
    if (unfinished.length > MAX_LINE_CHARS) throw new Error('the node sent a line of more than 256 KiB');
    for (const line of lines) onLine(line);
  };
}
