import { type ErrorCode, toDocketError } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';
import { printable } from './output.ts';

const EXIT_CODES: Partial<Record<ErrorCode, number>> = {
  invalid_input: 2,
  not_found: 2,
  erased: 2,
  over_budget: 2,
  limit_exceeded: 2,
  forbidden: 3,
  remote_not_allowed: 3,
  blocked: 3,
  approval_required: 4,
  cancelled: 130,
};

export function reportFailure(thrown: unknown, asJson: boolean): void {
  const { code, message, hint, details, cause } = toDocketError(thrown);
  const trace = code === 'internal_error' && cause instanceof Error ? cause.stack : undefined;
  const report = asJson
    ? JSON.stringify({ error: { code, message, hint, details } })
    : printable([`docket: ${trace ?? message}`, ...(hint ? [hint] : [])].join('\n'));
  process.stderr.write(`${redact(report).text}\n`);
  process.exitCode = EXIT_CODES[code] ?? 1;
}
