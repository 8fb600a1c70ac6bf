import type { z } from 'zod';
import type { Role } from '../access';

/**
 * A `query` only reads. A `setting` changes what this console looks at.
 * An `action` touches nodes or what a team shares, and is refused in read-only mode.
 */
export type Effect = 'query' | 'setting' | 'action';

export interface Route<Input extends z.ZodType = z.ZodType, Output = unknown> {
  effect: Effect;
  input: Input;
  /** Never set; it carries the type. */
  output?: Output;
}

export function route<Input extends z.ZodType>(
  effect: Effect,
  input: Input,
): { returns: <Output>() => Route<Input, Output> } {
  return { returns: () => ({ effect, input }) };
}

export type OutputOf<R> = R extends Route<z.ZodType, infer Output> ? Output : never;

export interface Caller {
  /** Who the audit log names. */
  operator: string;
  /** On the cluster that is asked. The gate has already found it enough for the route. */
  role: Role;
  /** The account whose own processes they may see and end there, if any. */
  user: string | null;
  /** The role is not for all clusters, so what they store together must be picked by cluster. */
  onlyThisCluster?: true;
}

export type HandlersOf<Routes extends Record<string, Route>> = {
  [Name in keyof Routes]: (
    input: z.output<Routes[Name]['input']>,
    caller: Caller,
  ) => OutputOf<Routes[Name]> | Promise<OutputOf<Routes[Name]>>;
};

export type FailureCode = 'bad-input' | 'read-only' | 'forbidden' | 'no-cluster' | 'unavailable' | 'failed';
/** What a reply rests on. */
export interface Coverage {
  /** When it was made, in wall-clock milliseconds. */
  at: number;
  /** `old`: it is the last that was known. `part` and `none`: that much of what it is about could be seen. */
  known: 'all' | 'part' | 'old' | 'none';
  /** For `old`, the moment that it shows. */
  asOf: number | null;
  /** What is missing, in words. */
  gaps: string[];
}

export type Reply<Value> =
  | { ok: true; value: Value; coverage?: Coverage }
  | { ok: false; code: FailureCode; message: string };
