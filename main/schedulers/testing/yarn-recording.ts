import { readFileSync } from 'node:fs';

/** One reply of a real ResourceManager, as e2e/real/yarn/record.ts keeps it. */
export interface Recorded {
  name: string;
  status: number;
  headers: string[];
  body: string;
}

export const RECORDINGS = ['3.5.0-capacity', '3.3.6-fair'] as const;
export type RecordingName = (typeof RECORDINGS)[number];

export function readRecording(name: RecordingName): Map<string, Recorded> {
  const text = readFileSync(new URL(`../yarn/fixtures/hadoop-${name}.jsonl`, import.meta.url), 'utf8');
  const replies = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line) as Recorded);
  return new Map(replies.map((reply) => [reply.name, reply]));
}
