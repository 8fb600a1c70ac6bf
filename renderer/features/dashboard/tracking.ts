import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { useSession } from '../../client/use-session';

export interface Tracked {
  kind: 'queue' | 'job';
  subject: string;
}

interface Tracking {
  tracked: readonly Tracked[];
  isTracked: (item: Tracked) => boolean;
  toggle: (item: Tracked) => void;
}

const NONE: readonly Tracked[] = [];

const useTrackedByCluster = create<Record<string, readonly Tracked[]>>()(
  persist(() => ({}), { name: 'rackwarden.tracked', version: 1 }),
);

/** The queues and jobs that have charts of their own on the open cluster's dashboard. */
export function useTracking(): Tracking {
  const cluster = useSession().data?.cluster?.id ?? '';
  const tracked = useTrackedByCluster((all) => all[cluster] ?? NONE);
  const without = (item: Tracked): Tracked[] =>
    tracked.filter(({ kind, subject }) => kind !== item.kind || subject !== item.subject);
  const isTracked = (item: Tracked): boolean => without(item).length < tracked.length;
  return {
    tracked,
    isTracked,
    toggle: (item) =>
      useTrackedByCluster.setState({ [cluster]: isTracked(item) ? without(item) : [...tracked, item] }),
  };
}
