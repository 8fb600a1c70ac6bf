import { z } from 'zod';
import { type RouteName, routes } from '../../shared/contract';
import type { Caller, FailureCode, Reply } from '../../shared/contract/route';
import { ForbiddenError, InputError, messageOf } from '../../shared/errors';
import { formatCount, plural } from '../../shared/format';

export type AnyHandlers = Partial<Record<RouteName, (input: never, caller: Caller) => unknown>>;

export const refusal = (code: FailureCode, message: string): Reply<never> => ({ ok: false, code, message });
export const isRouteName = (name: string): name is RouteName => Object.hasOwn(routes, name);

export function failureOf(error: unknown): Reply<never> {
  if (error instanceof ForbiddenError) return refusal('forbidden', error.message);
  return refusal(error instanceof InputError ? 'bad-input' : 'failed', messageOf(error));
}

/** Undefined leaves zod's own words. */
function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type')
    return issue.input === undefined ? 'is missing' : `must be of the type ${issue.expected}`;
  if (issue.code !== 'too_big' && issue.code !== 'too_small') return undefined;
  const [bound, limit] = issue.code === 'too_big' ? ['at most', issue.maximum] : ['at least', issue.minimum];
  if (issue.origin === 'string') return `must have ${bound} ${plural(Number(limit), 'character')}`;
  if (issue.origin === 'array') return `must have ${bound} ${plural(Number(limit), 'item')}`;
  const open = issue.code === 'too_big' ? 'less than' : 'more than';
  return `must be ${issue.inclusive === false ? open : bound} ${formatCount(Number(limit))}`;
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return path.length === 0 ? message : `${path.join('.')}: ${message}`;
}

/** Checks the input, and runs the route's handler. Never rejects. */
export async function handle(
  handlers: AnyHandlers,
  name: RouteName,
  input: unknown,
  caller: Caller,
): Promise<Reply<unknown>> {
  const parsed = routes[name].input.safeParse(input ?? {}, { error: inPlainWords });
  if (!parsed.success) return refusal('bad-input', parsed.error.issues.map(describeIssue).join('; '));
  const handler = handlers[name];
  if (!handler) return refusal('no-cluster', 'No cluster is open');
  try {
    return { ok: true, value: await handler(parsed.data as never, caller) };
  } catch (error) {
    return failureOf(error);
  }
}
