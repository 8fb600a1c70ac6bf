import { create } from 'zustand';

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

export function navigate(
  screen: ScreenId,
  subject: string | null = null,
  selection: string | null = null,
): void {
  useNavigation.setState(({ place, trail }) => ({
    place: { screen, subject, selection },
    trail:
      place.screen === screen && place.subject === subject ? trail : [...trail, place].slice(-TRAIL_LENGTH),
  }));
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
