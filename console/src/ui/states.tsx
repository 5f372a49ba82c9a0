import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError, hasCode, isPassing } from '../api/request.ts';
import { Button } from './forms.tsx';
import { marked } from './marks.tsx';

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
const FOR_THE_COMMAND_LINE =
  /(^|[ (])--[a-z]|Authorization: |docket (approvals|erase|grants|holds|ledger|memory|passphrase)\b/;

/**
 * Shows an error. `advice` maps error codes to hints that name the page's own controls, and is used if the server sends
 * no hint or one for the command line.
 */
export function Problem({ error, retry, advice }: { error: Error | null; retry?: () => unknown; advice?: Advice }) {
  if (!error) return null;
  const { code = '', hint: given, requestId, details } = error instanceof ApiError ? error : {};
  const own = details?.holdId ? 'Lift the hold first, under Administration.' : (advice?.[code] ?? ADVICE[code]);
  const hint = given && !FOR_THE_COMMAND_LINE.test(given) ? given : own;
  return (
    <div className="callout danger" role="alert">
      <div className="grow">
        <strong>{marked(error.message)}</strong>
        {hint && <p>{marked(hint)}</p>}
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
  if (error && (data === undefined || !isPassing(error))) return <Problem error={error} retry={refetch} />;
  if (data === undefined) return <Loading />;
  return (
    <>
      {!hasCode(error, 'unreachable') && <Problem error={error} retry={refetch} />}
      {children(data)}
    </>
  );
}
