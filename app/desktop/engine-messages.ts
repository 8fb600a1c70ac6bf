import type { Reply } from '../../shared/contract/route';

export const READ_ONLY_FLAG = '--read-only';

export type ToEngine = { kind: 'call'; id: number; name: string; input: unknown } | { kind: 'close' };

export interface FromEngine {
  id: number;
  reply: Reply<unknown>;
}
