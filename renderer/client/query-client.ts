import { QueryClient } from '@tanstack/react-query';

export const queryClient = new QueryClient({
  defaultOptions: {
    // The engine is local, so the browser's idea of being online says nothing.
    queries: { networkMode: 'always', gcTime: 5_000 },
  },
});

/** Asks every open view again, without doubling a request that is still in flight. */
export function refreshQueries(): Promise<void> {
  return queryClient.invalidateQueries(undefined, { cancelRefetch: false });
}

export function forgetCluster(): void {
  queryClient.removeQueries({
    predicate: ({ queryKey }) => !/^(session|desktop)\./.test(String(queryKey[0])),
  });
}
