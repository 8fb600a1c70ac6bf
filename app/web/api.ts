import { Hono } from 'hono';
import { z } from 'zod';
import type { Engine } from '../../main/engine/engine-api';
import { clusterRoutes, type RouteName, routes } from '../../shared/contract';
import { leastRoleFor } from '../../shared/contract/roles';
import { messageOf } from '../../shared/errors';
import { limitBody } from './guards';
import { refuse, respond } from './replies';
import type { SignedIn } from './sign-in';

function describeRoutes(): unknown {
  return Object.entries(routes).map(([name, { effect, input }]) => ({
    name,
    effect,
    role: leastRoleFor(name as RouteName),
    input: z.toJSONSchema(
      Object.hasOwn(clusterRoutes, name) ? input.extend({ cluster: z.string().optional() }) : input,
      { io: 'input', unrepresentable: 'any' },
    ),
  }));
}

/** The whole contract: `POST /<route>` with its input as JSON. */
export function createApi(engine: Pick<Engine, 'dispatch'>): Hono<SignedIn> {
  return new Hono<SignedIn>()
    .get('/', (context) => respond(context, { ok: true, value: describeRoutes() }))
    .post('/:name', limitBody, async (context) => {
      const name = context.req.param('name');
      if (!Object.hasOwn(routes, name)) return refuse(context, 404, 'No such route; GET /api lists them.');

      let input: unknown;
      try {
        input = JSON.parse((await context.req.text()) || '{}');
      } catch (error) {
        return refuse(context, 400, `The body is not JSON: ${messageOf(error)}`);
      }
      return respond(context, await engine.dispatch(name, input, context.get('identity')));
    })
    .all('/:name', (context) => {
      context.header('Allow', 'POST');
      return refuse(context, 405, "Use POST, with the route's input as JSON.");
    });
}
