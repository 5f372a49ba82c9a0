import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError, hasCode, isPassing } from '../api/request.ts';
import { Button } from './forms.tsx';
import { marked } from './marks.tsx';

type Advice = Partial<Record<string, string>>;

const ADVICE: Advice = {
  not_found: 'Check the address. It may belong to another profile.',
  erased: 'It is gone for good. The ledger still shows that it existed.',
  unauthorized: 'Check the key, or ask for a new one.',
  approval_required: 'An owner decides that under Review.',
  invalid_packet: 'Verify the ledger, under Activity.',
};

/** The server's hints are written for the command line. These name what the console has a control for. */
const FOR_THE_COMMAND_LINE =
  /(^|[ (])--[a-z]|Authorization: |docket (approvals|erase|grants|holds|ledger|memory|passphrase)\b/;

/** `advice` names the page's own controls, by the error's code. It replaces a hint that names a command or a flag. */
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

/** What was read stays, with any open editor, through a passing failure. It goes once the server says that it is gone. */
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
