import { create } from 'zustand';
import { type InCluster, splitQualified } from '../../shared/in-cluster';

export type ScreenId =
  | 'overview'
  | 'rogues'
  | 'nodes'
  | 'dashboard'
  | 'jobs'
  | 'users'
  | 'search'
  | 'history'
  | 'enforcement'
  | 'audit'
  | 'doctor';

interface Place {
  /** Where several are open, the cluster on show; undefined for all of them. */
  cluster?: string;
  screen: ScreenId;
  /** What the screen is opened on: a node's name, a job's id, a user, a search. */
  subject: string | null;
  /** The selected row, by identity, so that it survives sorting and going back. */
  selection: string | null;
}

export interface ScreenProps {
  subject: string | null;
}

const TRAIL_LENGTH = 50;
const START: Place = { screen: 'overview', subject: null, selection: null };

export const useNavigation = create<{ place: Place; trail: Place[] }>(() => ({ place: START, trail: [] }));

function goTo(next: Place): void {
  useNavigation.setState(({ place, trail }) => {
    const isSame =
      place.cluster === next.cluster && place.screen === next.screen && place.subject === next.subject;
    return { place: next, trail: isSame ? trail : [...trail, place].slice(-TRAIL_LENGTH) };
  });
}

export function navigate(
  screen: ScreenId,
  subject: string | null = null,
  selection: string | null = null,
): void {
  navigateFrom({}, screen, subject, selection);
}

/** From a row that may be one of several clusters': to its own cluster. */
export function navigateFrom(
  { cluster = viewedCluster() }: InCluster,
  screen: ScreenId,
  subject: string | null = null,
  selection: string | null = null,
): void {
  const isLeavingAll = cluster !== viewedCluster() && selection !== null;
  goTo({ cluster, screen, subject, selection: isLeavingAll ? splitQualified(selection).id : selection });
}

/** Undefined shows all of them. */
export function showCluster(cluster: string | undefined, screen: ScreenId = 'overview'): void {
  goTo({ ...START, cluster, screen });
}

export function viewedCluster(): string | undefined {
  return useNavigation.getState().place.cluster;
}

export function useViewedCluster(): string | undefined {
  return useNavigation(({ place }) => place.cluster);
}

export function goBack(): void {
  useNavigation.setState(({ place, trail }) => ({ place: trail.at(-1) ?? place, trail: trail.slice(0, -1) }));
}

export function resetNavigation(): void {
  useNavigation.setState({ place: START, trail: [] });
}

export function select(selection: string | null): void {
  useNavigation.setState(({ place }) => ({ place: { ...place, selection } }));
}

export function useSelection(): string | null {
  return useNavigation(({ place }) => place.selection);
}
