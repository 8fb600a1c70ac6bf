import { useLayoutEffect } from 'react';
import {
  type NavigateFunction,
  NavigationType,
  useLocation,
  useNavigate,
  useNavigationType,
} from 'react-router';
import { create } from 'zustand';
import { addressOf, type Place, placeAt, START } from './place';

/** Browsers refuse more than ten changes of the address a second, so it follows this store, and not the reverse. */
export const useNavigation = create<{ place: Place }>(() => ({ place: START }));

const WRITE_EVERY_MS = 120;

let router: NavigateFunction | undefined;
let waiting: ReturnType<typeof setTimeout> | undefined;
let writtenAt = -Infinity;

function write(replace: boolean): void {
  clearTimeout(waiting);
  waiting = undefined;
  writtenAt = performance.now();
  void router?.(addressOf(useNavigation.getState().place), { replace });
}

/** A new entry of the browser's history. */
export function goTo(place: Place): void {
  if (waiting !== undefined) write(true);
  useNavigation.setState({ place });
  write(false);
}

/** Changes the present entry. */
export function amend(change: Partial<Place>): void {
  useNavigation.setState(({ place }) => ({ place: { ...place, ...change } }));
  const restMs = writtenAt + WRITE_EVERY_MS - performance.now();
  if (restMs <= 0) write(true);
  else waiting ??= setTimeout(() => write(true), restMs);
}

/** It never leaves the console. */
export function goBack(): void {
  if (waiting !== undefined) write(true);
  if (((history.state as { idx?: number } | null)?.idx ?? 0) > 0) void router?.(-1);
}

export function goForward(): void {
  void router?.(1);
}

export function linkToHere(): string {
  return `${location.origin}${location.pathname}#${addressOf(useNavigation.getState().place)}`;
}

/** Ties the store to the router that the component is in. */
export function useAddressBar(): void {
  const [location, navigate, type] = [useLocation(), useNavigate(), useNavigationType()];
  useLayoutEffect(() => {
    router = navigate;
  }, [navigate]);
  useLayoutEffect(() => {
    if (type !== NavigationType.Pop) return;
    clearTimeout(waiting);
    waiting = undefined;
    useNavigation.setState({ place: placeAt(location) });
  }, [location, type]);
}
