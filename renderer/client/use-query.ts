import { hashKey, keepPreviousData, useQuery as useCachedQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import type { Coverage } from '../../shared/contract/route';
import { useViewedCluster, viewedCluster } from '../state/navigation';
import { callAsGiven, forCluster } from './bridge';
import { queryClient } from './query-client';
import type { Input, Output, RouteName } from './routes';

const DEFAULT_INTERVAL_MS = 1000;
const OVERDUE_MS = 8000;

export interface Query<Data> {
  /** Undefined until the first reply. Parts that did not change keep their identity between replies. */
  data: Data | undefined;
  error: string | null;
  /** The data shown is old: the last request failed, or its reply is overdue. */
  stale: boolean;
  /** What the data shown rests on. */
  coverage: Coverage | undefined;
  /** The data shown answers an earlier input; the reply to this one is on its way. */
  superseded: boolean;
  askAgain: () => Promise<unknown>;
}

export interface QueryOptions {
  /** False asks once for each input, so that what the user reviews does not change under them. */
  intervalMs?: number | false;
  enabled?: boolean;
}

const useOverdue = create<readonly string[]>(() => []);

/** A failure is cached like any reply, beside the last good value, so that it does not blink at each poll. */
interface Answer<Data> {
  data?: Data;
  coverage?: Coverage;
  error: string | null;
}

async function ask<Name extends RouteName>(name: Name, input: Input<Name>): Promise<Answer<Output<Name>>> {
  const key = hashKey([name, input]);
  const timer = setTimeout(() => useOverdue.setState((keys) => [...keys, key], true), OVERDUE_MS);
  const reply = await callAsGiven(name, input);
  clearTimeout(timer);
  useOverdue.setState((keys) => keys.filter((overdue) => overdue !== key), true);
  if (reply.ok) return { data: reply.value, coverage: reply.coverage, error: null };
  // What a role no longer allows must not stay on show.
  if (reply.code === 'forbidden') return { error: reply.message };
  return { ...queryClient.getQueryData<Answer<Output<Name>>>([name, input]), error: reply.message };
}

/** Asks ahead for a view that is about to be shown. */
export function prefetch<Name extends RouteName>(name: Name, given: Input<Name>): void {
  const input = forCluster(viewedCluster(), name, given);
  void queryClient.prefetchQuery({ queryKey: [name, input], queryFn: () => ask(name, input) });
}

/** Polls a route while the component is shown. Views that ask the same share one request in flight. */
export function useQuery<Name extends RouteName>(
  name: Name,
  given: Input<Name>,
  { intervalMs = DEFAULT_INTERVAL_MS, enabled = true }: QueryOptions = {},
): Query<Output<Name>> {
  const input = forCluster(useViewedCluster(), name, given);
  const queryKey = [name, input];
  const key = hashKey(queryKey);
  const {
    data: answer,
    isPlaceholderData,
    refetch,
  } = useCachedQuery<Answer<Output<Name>>>({
    queryKey,
    queryFn: () => ask(name, input),
    refetchInterval: intervalMs,
    ...(intervalMs === false && { staleTime: 'static', gcTime: 0 }),
    placeholderData: keepPreviousData,
    enabled,
  });
  const overdue = useOverdue((keys) => keys.includes(key));
  const { data, coverage, error = null } = answer ?? {};
  return {
    data,
    coverage,
    error,
    stale: data !== undefined && (error !== null || overdue),
    superseded: isPlaceholderData,
    askAgain: () => refetch({ cancelRefetch: false }),
  };
}
