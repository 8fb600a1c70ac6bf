import { Hono } from 'hono';
import { tryDecodeURIComponent } from 'hono/utils/url';
import { z } from 'zod';
import { OPERATOR_HEADER } from '../../main/engine/attach/announcement';
import type { Engine } from '../../main/engine/engine-api';
import { withAllPowers } from '../../shared/access';
import { clusterRoutes, routes } from '../../shared/contract';
import { messageOf } from '../../shared/errors';
import { limitBody } from './guards';
import { refuse, respond } from './replies';

const OPERATOR_NAME = /^[^\p{C}]{1,100}$/u;

function describeRoutes(): unknown {
  return Object.entries(routes).map(([name, { effect, input }]) => ({
    name,
    effect,
    input: z.toJSONSchema(
      Object.hasOwn(clusterRoutes, name) ? input.extend({ cluster: z.string().optional() }) : input,
      { io: 'input', unrepresentable: 'any' },
    ),
  }));
}

/** The whole contract: `POST /<route>` with its input as JSON. `account` runs the service. */
export function createApi(engine: Pick<Engine, 'dispatch'>, account: string): Hono {
  return new Hono()
    .get('/', (context) => respond(context, { ok: true, value: describeRoutes() }))
    .post('/:name', limitBody, async (context) => {
      const name = context.req.param('name');
      if (!Object.hasOwn(routes, name)) return refuse(context, 404, 'No such route; GET /api lists them.');

      const claimed = context.req.header(OPERATOR_HEADER);
      const operator = claimed === undefined ? account : tryDecodeURIComponent(claimed);
      if (!OPERATOR_NAME.test(operator))
        return refuse(context, 400, 'An operator is 1 to 100 printable characters.');

      let input: unknown;
      try {
        input = JSON.parse((await context.req.text()) || '{}');
      } catch (error) {
        return refuse(context, 400, `The body is not JSON: ${messageOf(error)}`);
      }
      // The suffix says that the name is the token holder's word, not the operating system's.
      return respond(context, await engine.dispatch(name, input, withAllPowers(`${operator} (serve)`)));
    })
    .all('/:name', (context) => {
      context.header('Allow', 'POST');
      return refuse(context, 405, "Use POST, with the route's input as JSON.");
    });
}
