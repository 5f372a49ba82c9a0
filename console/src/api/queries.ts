import {
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryFilters,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { get, hasCode, type Query, withQuery } from './request.ts';

export const ME = '/me';

export function signOutOn(error: unknown): void {
  if (hasCode(error, 'unauthorized') && queries.getQueryData([ME])) queries.resetQueries({ queryKey: [ME] });
}

// Nothing is read again until the ledger moves, since every read by an auditor is recorded.
export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: signOutOn }),
  mutationCache: new MutationCache({ onError: signOutOn }),
  defaultOptions: {
    // A server on loopback answers even when the browser thinks that it is offline.
    queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export async function refresh(): Promise<void> {
  const views: QueryFilters = { predicate: ({ queryKey }) => queryKey[0] !== ME };
  // A first read that is still under way may have begun before the change.
  await queries.cancelQueries(views);
  await queries.invalidateQueries(views);
}

export function useGet<Result>(path: string, query?: Query) {
  const address = withQuery(path, query);
  return useQuery({ queryKey: [address], queryFn: ({ signal }) => get<Result>(address, signal) });
}

/** A change that stays pending until the views show its outcome. */
export const useChange = <Result, Input = void>(change: (input: Input) => Promise<Result>) =>
  useMutation({ mutationFn: change, onSettled: refresh });
