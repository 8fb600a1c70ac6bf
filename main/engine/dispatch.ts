import { z } from 'zod';
import { type RouteName, routes } from '../../shared/contract';
import type { Caller, FailureCode, Reply } from '../../shared/contract/route';
import { InputError, messageOf } from '../../shared/errors';

export type AnyHandlers = Partial<Record<RouteName, (input: never, caller: Caller) => unknown>>;

const refusal = (code: FailureCode, message: string): Reply<never> => ({ ok: false, code, message });
const isRouteName = (name: string): name is RouteName => Object.hasOwn(routes, name);

/** The one gate for every way in. */
export async function dispatch(
  handlers: AnyHandlers,
  readOnly: boolean,
  name: string,
  input: unknown,
  caller: Caller,
): Promise<Reply<unknown>> {
  if (!isRouteName(name))
    return refusal('bad-input', `There is no route ${JSON.stringify(name.slice(0, 100))}`);
  const route = routes[name];
  if (readOnly && route.effect === 'action') return refusal('read-only', 'This console is read-only');
  const parsed = route.input.safeParse(input ?? {});
  if (!parsed.success) return refusal('bad-input', z.prettifyError(parsed.error));
  const handler = handlers[name];
  if (!handler) return refusal('no-cluster', 'No cluster is open');
  try {
    return { ok: true, value: await handler(parsed.data as never, caller) };
  } catch (error) {
    return refusal(error instanceof InputError ? 'bad-input' : 'failed', messageOf(error));
  }
}
