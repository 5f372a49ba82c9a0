import { ACCESS_OPERATIONS } from './access/index.ts';
import type { AnyOperation } from './base/index.ts';
import { CODE_OPERATIONS } from './code/index.ts';
import { CONTEXT_OPERATIONS } from './context/index.ts';
import type { Core } from './core.ts';
import { DOCUMENT_OPERATIONS } from './documents/index.ts';
import { EXPORT_OPERATIONS } from './export/index.ts';
import { GUARD_OPERATIONS } from './guard/index.ts';
import { JOB_OPERATIONS } from './jobs/index.ts';
import { LEDGER_OPERATIONS } from './ledger/index.ts';
import { HOLD_OPERATIONS, LINEAGE_OPERATIONS } from './lineage/index.ts';
import { MEMORY_OPERATIONS } from './memory/index.ts';
import { MODEL_OPERATIONS } from './models/index.ts';
import { PACK_OPERATIONS } from './packs/index.ts';
import { SESSION_OPERATIONS } from './sessions/index.ts';
import { WORKFLOW_OPERATIONS } from './workflows/index.ts';

/**
 * The list of all operations. It is not in core.ts, so that a command can open the core without loading every folder.
 */
export const OPERATIONS = [
  ...CONTEXT_OPERATIONS,
  ...CODE_OPERATIONS,
  ...MEMORY_OPERATIONS,
  ...SESSION_OPERATIONS,
  ...PACK_OPERATIONS,
  ...DOCUMENT_OPERATIONS,
  ...LINEAGE_OPERATIONS,
  ...HOLD_OPERATIONS,
  ...EXPORT_OPERATIONS,
  ...LEDGER_OPERATIONS,
  ...MODEL_OPERATIONS,
  ...GUARD_OPERATIONS,
  ...WORKFLOW_OPERATIONS,
  ...JOB_OPERATIONS,
  ...ACCESS_OPERATIONS,
] as readonly AnyOperation<Core>[];
