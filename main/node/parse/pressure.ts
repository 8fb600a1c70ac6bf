import { parseNumber } from './numbers';

/** From the `some` line of a pressure file: the percentage of about the last 10 s in which some task waited. */
export function parseStall(line: string | undefined): number | null {
  return parseNumber(/^avg10=(\S+)/.exec(line ?? '')?.[1]);
}
