import { z } from 'zod';
import { type RouteName, routes } from '../../shared/contract';
import type { Caller, FailureCode, Reply } from '../../shared/contract/route';
import { InputError, messageOf } from '../../shared/errors';

export type AnyHandlers = Partial<Record<RouteName, (input: never, caller: Caller) => unknown>>;

export const refusal = (code: FailureCode, message: string): Reply<never> => ({ ok: false, code, message });
export const isRouteName = (name: string): name is RouteName => Object.hasOwn(routes, name);

export function failureOf(error: unknown): Reply<never> {
  return refusal(error instanceof InputError ? 'bad-input' : 'failed', messageOf(error));
}

/** Checks the input, and runs the route's handler. Never rejects. */
export async function handle(
  handlers: AnyHandlers,
  name: RouteName,
  input: unknown,
  caller: Caller,
): Promise<Reply<unknown>> {
  const parsed = routes[name].input.safeParse(input ?? {});
  if (!parsed.success) return refusal('bad-input', z.prettifyError(parsed.error));
  const handler = handlers[name];
  if (!handler) return refusal('no-cluster', 'No cluster is open');
  try {
    return { ok: true, value: await handler(parsed.data as never, caller) };
  } catch (error) {
    return failureOf(error);
  }
}
