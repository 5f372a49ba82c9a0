import { useSearchParams } from 'react-router';
import { withQuery } from '../api/request.ts';

/** The state of a view, kept in its address. */
export function useAddress() {
  const [params, setParams] = useSearchParams();
  const values: Partial<Record<string, string>> = Object.fromEntries(params);
  const linkWith = (changes: typeof values) => withQuery('', { ...values, ...changes }) || '?';
  return {
    values,
    linkWith,
    /** Another filter makes another list, so it starts from the first page. */
    filterBy: (changes: typeof values) => setParams(linkWith({ ...changes, cursor: undefined })),
  };
}
