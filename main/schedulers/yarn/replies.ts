import { z } from 'zod';
import { readJson } from '../read-json';
import type { Reply } from './http';

export const API = 'ws/v1/cluster';

/** Gets paths below the active ResourceManager's address. */
export type Get = (paths: string[]) => Promise<Reply[]>;

/** Some of the ResourceManager's replies quote their numbers. */
const numeral = z.union([z.number(), z.string().min(1).transform(Number)]);

/** -1 stands for none. */
export const amount = numeral.pipe(z.number().nonnegative()).nullable().catch(null);
export const signedAmount = numeral.pipe(z.number()).nullable().catch(null);

/** Its JSON gives an empty list as nothing, and may give a list of one as the item itself. */
export function many<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item));
}

export function readReply<Schema extends z.ZodType>(
  reply: Reply | undefined,
  schema: Schema,
): z.output<Schema> {
  if (reply === undefined) throw new Error('a reply is missing');
  const { url, status, body } = reply;
  const source = url.origin + url.pathname;
  if (status === 401)
    throw new Error(`${source} needs a Kerberos ticket: use \`via: curl\`, and kinit on the node`);
  if (status !== 200) throw new Error(`${source} answered with status ${status}`);
  return readJson(body, schema, source);
}

/** For what the answer can do without. */
export function readOptionalReply<Schema extends z.ZodType>(
  reply: Reply | undefined,
  schema: Schema,
): z.output<Schema> | null {
  try {
    return readReply(reply, schema);
  } catch {
    return null;
  }
}
