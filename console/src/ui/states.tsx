import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError, hasCode, isTransient } from '../api/request.ts';
import { annotate } from './annotate.tsx';
import { Button } from './forms.tsx';

type Advice = Partial<Record<string, string>>;

const ADVICE: Advice = {
  not_found: 'Check the address. It may belong to another profile.',
  erased: 'It was erased permanently. The ledger still shows that it existed.',
  unauthorized: 'Check the key, or ask for a new one.',
  approval_required: 'An owner must approve this under Review.',
  invalid_packet: 'Verify the ledger, under Activity.',
};

/**
 * Matches server hints that name a command-line flag, a header or a command for which the console has its own control.
 */
const COMMAND_LINE_HINT =
  /(^|[ (])--[a-z]|Authorization: |docket (approvals|erase|grants|holds|ledger|memory|passphrase)\b/;

/**
 * Shows an error. `advice` maps error codes to hints that name the page's own controls, and is used if the server sends
 * no hint or one for the command line.
 */
export function ErrorMessage({
  error,
  retry,
  advice,
}: {
  error: Error | null;
  retry?: () => unknown;
  advice?: Advice;
}) {
  if (!error) return null;
  const { code = '', hint: serverHint, requestId, details } = error instanceof ApiError ? error : {};
  const consoleHint = details?.holdId ? 'Lift the hold first, under Administration.' : (advice?.[code] ?? ADVICE[code]);
  const hint = serverHint && !COMMAND_LINE_HINT.test(serverHint) ? serverHint : consoleHint;
  return (
    <div className="callout danger" role="alert">
      <div className="grow">
        <strong>{annotate(error.message)}</strong>
        {hint && <p>{annotate(hint)}</p>}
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

/**
 * Renders a query's data, or its loading or error state. After a temporary error the old data stays on screen, so an
 * open editor is not lost. Any other error replaces it.
 */
export function Loaded<Data>({ query, children }: { query: UseQueryResult<Data>; children(data: Data): ReactNode }) {
  const { data, error, refetch } = query;
  if (error && (data === undefined || !isTransient(error))) return <ErrorMessage error={error} retry={refetch} />;
  if (data === undefined) return <Loading />;
  return (
    <>
      {!hasCode(error, 'unreachable') && <ErrorMessage error={error} retry={refetch} />}
      {children(data)}
    </>
  );
}
