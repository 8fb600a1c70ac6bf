import type { Role } from '../../../shared/access';
import type { ClusterRouteName } from '../../../shared/contract';
import type { Caller, Reply } from '../../../shared/contract/route';
import type { SavedCluster, Session } from '../../../shared/contract/session';
import type { Happening } from '../../act/enforce/events';

/** One of an engine's open clusters: watched here, watched by another service, or not to be had. */
export interface Member {
  readonly saved: SavedCluster;
  describe(): Pick<Session, 'readOnly' | 'notices'> & { cluster: NonNullable<Session['cluster']> };
  /** Never rejects. It checks the input. */
  dispatch(name: ClusterRouteName, input: unknown, caller: Caller): Promise<Reply<unknown>>;
  /** The most that another service lets this one do. */
  readonly highestRole?: Role;
  /** Read-only mode or the caller's role has turned an action away. */
  refused?: (name: string, input: unknown, caller: Caller) => void;
  /** Null where nothing is enforced from here. */
  readonly watching: { nodes: number; mode: string } | null;
  /** Makes an event of it. */
  observe(happening: Happening): void;
  siteChanged?(): void;
  reloadPolicy?(): Promise<void>;
  close(): Promise<void>;
}

/** What requests and replies call it: its name in the site file, without what marks it as simulated. */
export function nameOf({ saved }: Pick<Member, 'saved'>): string {
  return saved.spec.name ?? saved.name;
}

export function isCalled({ saved }: Pick<Member, 'saved'>, name: string): boolean {
  return [saved.id, saved.name, saved.spec.name].some((own) => own?.toLowerCase() === name.toLowerCase());
}
