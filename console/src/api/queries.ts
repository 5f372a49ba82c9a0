import {
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryFilters,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { get, hasCode, ME, post, type Query, withQuery } from './request.ts';

/** The query key prefix for dry runs. Their results are not refetched when the ledger changes. */
export const PLAN = 'plan';

export const refreshSignIn = (): Promise<void> => queryClient.invalidateQueries({ queryKey: [ME] });

/**
 * Checks the sign-in again after an authorization error, because it may have expired or been replaced in another tab.
 */
export function refreshSignInIfRefused(error: unknown): void {
  if (hasCode(error, 'unauthorized') || hasCode(error, 'forbidden')) refreshSignIn();
}

// Queries are refetched only when the ledger changes, because every read by an auditor is recorded.
export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: (error, { queryKey }) => queryKey[0] !== ME && refreshSignInIfRefused(error) }),
  mutationCache: new MutationCache({ onError: refreshSignInIfRefused }),
  defaultOptions: {
    // Requests are sent even when the browser thinks that it is offline, because a server on loopback still answers.
    queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export async function refresh(): Promise<void> {
  const views: QueryFilters = { predicate: ({ queryKey }) => queryKey[0] !== ME && queryKey[0] !== PLAN };
  // A request that is still in flight may have started before the change, so it is cancelled first.
  await queryClient.cancelQueries(views);
  await queryClient.invalidateQueries(views);
}

export function useGet<Result>(path: string, query?: Query, { enabled = true } = {}) {
  const address = withQuery(path, query);
  return useQuery({ queryKey: [address], queryFn: ({ signal }) => get<Result>(address, signal), enabled });
}

/** Runs a search. Searches use POST, but are cached and refreshed like any other read. */
export const useSearch = <Result>(path: string, body: object) =>
  useQuery({ queryKey: [path, body], queryFn: () => post<Result>(path, body) });

/** Creates a mutation that stays pending until the views have been refreshed and show its result. */
export const useChange = <Result, Input = void>(change: (input: Input) => Promise<Result>) =>
  useMutation({ mutationFn: change, onSettled: refresh });
