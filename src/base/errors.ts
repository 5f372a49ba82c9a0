export type ErrorCode =
  | 'invalid_input'
  | 'not_found'
  | 'erased'
  | 'unauthorized'
  | 'forbidden'
  | 'conflict'
  | 'over_budget'
  | 'limit_exceeded'
  | 'invalid_packet'
  | 'remote_not_allowed'
  | 'approval_required'
  | 'blocked'
  | 'model_error'
  | 'cancelled'
  | 'storage_error'
  | 'internal_error';

export interface ErrorExtras {
  /** The way out, where there is one. */
  hint?: string | undefined;
  /** The figures and names of the message, for programs. */
  details?: Record<string, unknown> | undefined;
  cause?: unknown;
}

/** Every failure of Docket. Programs rely on `code`; the message is for people. */
export class DocketError extends Error {
  override readonly name = 'DocketError';
  readonly code: ErrorCode;
  readonly hint: string | undefined;
  readonly details: Record<string, unknown> | undefined;

  constructor(code: ErrorCode, message: string, { hint, details, cause }: ErrorExtras = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.hint = hint;
    this.details = details;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` that Node, SQLite and PostgreSQL put on their errors, or '' where there is none. */
export function systemCodeOf(error: unknown): string {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : '';
}

export function toDocketError(error: unknown): DocketError {
  return error instanceof DocketError ? error : new DocketError('internal_error', messageOf(error), { cause: error });
}
