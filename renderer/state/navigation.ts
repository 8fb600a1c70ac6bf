import { type InCluster, splitQualified } from '../../shared/in-cluster';
import { amend, goTo, useNavigation } from './address-bar';
import { type Place, type ScreenId, START } from './place';

export interface ScreenProps {
  subject: string | null;
}

function open(next: Pick<Place, 'cluster' | 'screen'> & Partial<Place>): void {
  const { place } = useNavigation.getState();
  const { cluster, screen, subject = null, selection = null, choices } = next;
  if (cluster === place.cluster && screen === place.screen && subject === place.subject && !choices)
    return amend({ selection });
  const cursor = cluster === place.cluster ? place.cursor : null;
  goTo({ ...START, cursor, rangeMs: place.rangeMs, ...next });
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
  open({ cluster, screen, subject, selection: isLeavingAll ? splitQualified(selection).id : selection });
}

export function navigateWith(screen: ScreenId, choices: Place['choices']): void {
  open({ cluster: viewedCluster(), screen, choices });
}

export function showNodeAt(host: string, cursor: number): void {
  open({ cluster: viewedCluster(), screen: 'nodes', subject: host, cursor });
}

/** Undefined shows all of them. */
export function showCluster(cluster: string | undefined, screen = START.screen): void {
  open({ cluster, screen });
}

export function viewedCluster(): string | undefined {
  return useNavigation.getState().place.cluster;
}

export function useViewedCluster(): string | undefined {
  return useNavigation(({ place }) => place.cluster);
}

export function resetNavigation(): void {
  amend({ ...START, cluster: undefined });
}

export function select(selection: string | null): void {
  amend({ selection });
}

export function useSelection(): string | null {
  return useNavigation(({ place }) => place.selection);
}
