import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError, hasCode } from '../api/request.ts';
import { Button } from './forms.tsx';

const ADVICE: Record<string, string> = {
  not_found: 'Check the address. It may belong to another profile.',
  erased: 'It is gone for good. The ledger still shows that it existed.',
};

export function Problem({ error, retry }: { error: Error | null; retry?: () => unknown }) {
  if (!error) return null;
  const { code = '', hint: given, requestId } = error instanceof ApiError ? error : {};
  const hint = given ?? ADVICE[code];
  return (
    <div className="callout danger" role="alert">
      <div className="grow">
        <strong>{error.message}</strong>
        {hint && <p>{hint}</p>}
        {code.endsWith('_error') && requestId && <p>Request {requestId}</p>}
      </div>
      {retry && <Button onClick={() => retry()}>Try again</Button>}
    </div>
  );
}

export const Empty = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="empty">
    <strong>{title}</strong>
    <p>{children}</p>
  </div>
);

export const Loading = () => (
  <div className="loading" role="status" aria-label="Loading">
    <i />
    <i />
    <i />
  </div>
);

/** What was read stays while the server is away, but not once the server says that it is gone. */
export function Loaded<Data>({ query, children }: { query: UseQueryResult<Data>; children(data: Data): ReactNode }) {
  const { data, error, refetch } = query;
  if (error && (data === undefined || !hasCode(error, 'unreachable'))) return <Problem error={error} retry={refetch} />;
  return data === undefined ? <Loading /> : children(data);
}
