import { useSearchParams } from 'react-router';
import { withQuery } from '../api/request.ts';

/** Reads and changes the view state that is stored in the URL's query string. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();
  const values: Partial<Record<string, string>> = Object.fromEntries(params);
  const linkWith = (changes: typeof values) => withQuery('', { ...values, ...changes }) || '?';
  return {
    values,
    linkWith,
    /** Applies filters and returns to the first page, because the old cursor belongs to a different list. */
    filterBy: (changes: typeof values) => setParams(linkWith({ ...changes, cursor: undefined })),
  };
}
