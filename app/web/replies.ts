import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { FailureCode, Reply } from '../../shared/contract/route';

const STATUS: Record<FailureCode, ContentfulStatusCode> = {
  'bad-input': 400,
  'read-only': 403,
  forbidden: 403,
  'no-cluster': 503,
  unavailable: 503,
  failed: 500,
};

export function respond(context: Context, reply: Reply<unknown>): Response {
  return context.json(reply, reply.ok ? 200 : STATUS[reply.code]);
}

/** A request that never reached the engine is answered in the same form as one that did. */
export function refuse(context: Context, status: ContentfulStatusCode, message: string): Response {
  const code = status === 401 || status === 429 ? 'unavailable' : 'bad-input';
  return context.json({ ok: false, code, message } satisfies Reply<never>, status);
}

export function valueOf<Value>(reply: Reply<Value>): Value {
  if (!reply.ok) throw new Error(reply.message);
  return reply.value;
}
