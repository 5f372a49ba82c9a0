export { type PacksApi, packsApi, type SessionExportApi, sessionExportApi } from './api.ts';
export type { PackComparison } from './compare.ts';
export { indentedJsonOf, withoutDocument } from './compressed-pack.ts';
export { PACK_ENTRY, type PackDocument, packDocumentSchema, packJsonSchema } from './document.ts';
export { storedPacks, withdrawPacks } from './erasure.ts';
export { formatPack, packFileName } from './format.ts';
export { PACK_OPERATIONS } from './operations.ts';
export {
  type ExportedPack,
  exportClosedSession,
  exportedPackSchema,
  type Pack,
  type PackSummary,
} from './pack-store.ts';
export { isLedgerExport, type Verification, verifyLedgerExport, verifyPack } from './verify.ts';
