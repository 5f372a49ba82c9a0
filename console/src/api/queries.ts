import {
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryFilters,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { get, hasCode, ME, post, type Query, withQuery } from './request.ts';

/** The start of the key of a dry run's result, which is not read again when the ledger moves. */
export const PLAN = 'plan';

export const askWhoIsSignedIn = (): Promise<void> => queries.invalidateQueries({ queryKey: [ME] });

/** A refusal may mean that the sign-in has ended, or that another tab has replaced it. */
export function checkSignInOn(error: unknown): void {
  if (hasCode(error, 'unauthorized') || hasCode(error, 'forbidden')) askWhoIsSignedIn();
}

// Nothing is read again until the ledger moves, since every read by an auditor is recorded.
export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: (error, { queryKey }) => queryKey[0] !== ME && checkSignInOn(error) }),
  mutationCache: new MutationCache({ onError: checkSignInOn }),
  defaultOptions: {
    // A server on loopback answers even when the browser thinks that it is offline.
    queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export async function refresh(): Promise<void> {
  const views: QueryFilters = { predicate: ({ queryKey }) => queryKey[0] !== ME && queryKey[0] !== PLAN };
  // A first read that is still under way may have begun before the change.
  await queries.cancelQueries(views);
  await queries.invalidateQueries(views);
}

export function useGet<Result>(path: string, query?: Query, { enabled = true } = {}) {
  const address = withQuery(path, query);
  return useQuery({ queryKey: [address], queryFn: ({ signal }) => get<Result>(address, signal), enabled });
}

/** For a search, which is a read although it is posted. */
export const useSearch = <Result>(path: string, body: object) =>
  useQuery({ queryKey: [path, body], queryFn: () => post<Result>(path, body) });

/** A change that stays pending until the views show its outcome. */
export const useChange = <Result, Input = void>(change: (input: Input) => Promise<Result>) =>
  useMutation({ mutationFn: change, onSettled: refresh });
