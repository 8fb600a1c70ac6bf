import { z } from 'zod';
import type { InCluster } from '../in-cluster';
import { type Page, pageInput } from './page';
import { route } from './route';

export interface LeftoverItem {
  kind: 'shm' | 'tmp' | 'segment';
  /** The path of an entry directly in the folder, or a System V segment's id. */
  name: string;
  /** Of the owner's files in it. */
  bytes: number;
  /** False where part of it could not be read, so that `bytes` is only the least. */
  measured: boolean;
  /** Wall-clock milliseconds on the node's clock. */
  changedAt: number;
  /** A process has it open or attached, or names it in its command line. */
  inUse: boolean;
}

/** What one user with no job on one node has there. */
export interface Leftover extends InCluster {
  host: string;
  user: string;
  uid: number;
  /** The sum of the next three. */
  bytes: number;
  shmBytes: number;
  tmpBytes: number;
  /** Null where the node does not list its segments. */
  segmentBytes: number | null;
  /** The kinds that could not be read whole, so that their sizes are only the least. */
  unmeasured: LeftoverItem['kind'][];
  changedAt: number;
  /** When the node was read. */
  readAt: number;
  itemCount: number;
  /** The largest, of which the command removes those that are not in use. */
  items: LeftoverItem[];
  /** For a shell on that node. Rackwarden never runs it. */
  command: string | null;
  /** Why there is no command. */
  withheld: string | null;
}

/** The largest first. */
export interface LeftoverList extends Page<Leftover> {
  /** Of all `total` rows. */
  bytes: number;
  /** Nodes that are being read now. */
  reading: number;
  /** What is not known, in words. */
  gaps: string[];
}

export const leftoversRoutes = {
  // It answers at once with what it has, and starts to read the nodes that are due. Ask until `reading` is 0.
  'leftovers.list': route(
    'query',
    z.object({
      ...pageInput,
      // A name or a uid.
      user: z.string().min(1).max(1000).optional(),
      // Part of a node's or a user's name.
      text: z.string().max(1000).optional(),
      // Read every node again, however lately it was read.
      again: z.boolean().default(false),
    }),
  ).returns<LeftoverList>(),
};
