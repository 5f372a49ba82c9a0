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
  /** What the user can do about the error, if anything. */
  hint?: string | undefined;
  /** The numbers and names in the message, in a form that programs can read. */
  details?: Record<string, unknown> | undefined;
  cause?: unknown;
}

/**
 * The error that every Docket operation throws. Programs can rely on `code`; the message is for people.
 *
 * @example
 * import { DocketError } from 'docket-context';
 *
 * try {
 *   await client.documents.get('missing.md');
 * } catch (error) {
 *   if (!(error instanceof DocketError) || error.code !== 'not_found') throw error;
 *   console.log(error.message, error.hint);
 * }
 */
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

/** Returns the `code` that Node, SQLite and PostgreSQL put on their errors, or '' if there is none. */
export function systemCodeOf(error: unknown): string {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : '';
}

export function toDocketError(error: unknown): DocketError {
  return error instanceof DocketError ? error : new DocketError('internal_error', messageOf(error), { cause: error });
}
