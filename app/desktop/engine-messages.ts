export const READ_ONLY_FLAG = '--read-only';

export type ToEngine = { kind: 'call'; id: number; name: string; input: unknown } | { kind: 'close' };

export interface FromEngine {
  id: number;
  ok: boolean;
  /** The whole `Reply`, which goes to the page as it is. */
  json: string;
}
