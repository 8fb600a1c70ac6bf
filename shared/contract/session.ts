import { z } from 'zod';
import type { Role } from '../access';
import type { Prompt } from '../prompt';
import { route } from './route';

const path = z.string().min(1).max(4096);

export const clusterSpecSchema = z.strictObject({
  targets: z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('inventory'), file: path }),
    z.strictObject({ kind: z.literal('hosts'), list: z.string().min(1).max(1_000_000) }),
    // The nodes that the scheduler on this head node lists.
    z.strictObject({ kind: z.literal('scheduler'), head: z.string().min(1).max(300) }),
    z.strictObject({ kind: z.literal('local') }),
    z.strictObject({ kind: z.literal('demo'), nodes: z.int().min(1).max(10_000).optional() }),
    // Another `rackwarden serve`: the SSH host that it runs on, or its URL.
    z.strictObject({
      kind: z.literal('service'),
      address: z.string().min(1).max(300),
      home: path.optional(),
      cluster: z.string().min(1).max(100).optional(),
      tokenFile: path.optional(),
    }),
  ]),
  name: z.string().min(1).max(100).optional(),
  policyFile: path.optional(),
  sshConfig: path.optional(),
  transport: z.enum(['auto', 'ssh2', 'openssh', 'clush']).optional(),
  topologyFile: path.optional(),
  intervalSeconds: z.number().min(0.2).max(3600).optional(),
});
export type ClusterSpec = z.infer<typeof clusterSpecSchema>;

/** A cluster by its name, or by its targets; with neither, the site file's default. The rest overrides its settings. */
export const clusterRequestSchema = clusterSpecSchema
  .partial({ targets: true })
  .extend({ cluster: z.string().min(1).max(100).optional(), allClusters: z.boolean().optional() });
export type ClusterRequest = z.infer<typeof clusterRequestSchema>;

export interface SavedCluster {
  /** Stable for the same targets and ssh_config, or the same name in the site file. It keys the history. */
  id: string;
  name: string;
  spec: ClusterSpec;
  /** Where the site file names it, if it does. */
  site?: { file: string; line: number; isDefault: boolean };
}

export interface Notice {
  key: string;
  message: string;
}

/** It rises when routes are added. A service that gives none has 1. */
export const CONTRACT_VERSION = 3;

/** What the caller of a served console is. */
export interface SessionAccess {
  signedIn: { as: 'person' | 'token'; name: string } | null;
  /** On the cluster that was asked for; over several, the highest. */
  role: Role;
  /** On each cluster that they may know of. */
  roles: Record<string, Role>;
  /** The clusters on which they may see and end processes of their own. */
  ownOn: string[];
}

export interface Session {
  contractVersion: number;
  /** Of several, the one that was asked for, and else the default. */
  cluster: (SavedCluster & { simulated: boolean; policyFile: string }) | null;
  /** Their names, where all of the site file's clusters are open. */
  clusters?: string[];
  /** The site file's clusters, then those that a console saved. */
  saved: SavedCluster[];
  readOnly: boolean;
  /** Absent for a caller with no name of their own and all powers. */
  access?: SessionAccess;
  /** A served console shows the clusters that it was started with, and cannot open others. */
  fixedCluster: boolean;
  prompts: Prompt[];
  /** Standing problems: a broken edit of a file, a history file set aside. */
  notices: Notice[];
}

export const sessionRoutes = {
  'session.get': route('query', z.object({ cluster: z.string().max(200).optional() })).returns<Session>(),
  'session.open': route('setting', clusterRequestSchema).returns<null>(),
  'session.close': route('setting', z.object({})).returns<null>(),
  'session.forget': route('setting', z.object({ id: z.string().regex(/^[\w-]+$/) })).returns<null>(),
  'session.answer': route(
    'setting',
    z.object({
      id: z.string(),
      // For a secret, one value a question; for host keys, the fingerprints to trust. Null declines.
      values: z.array(z.string().max(4096)).max(100_000).nullable(),
    }),
  ).returns<null>(),
};
