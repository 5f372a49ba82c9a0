export * from './bm25.ts';
export * from './calendar.ts';
export * from './caller.ts';
export * from './clock.ts';
export * from './collections.ts';
export * from './config/config-path.ts';
export * from './config/inheritance.ts';
export * from './config/levels.ts';
export * from './config/load-config.ts';
export * from './config/model-objects.ts';
export * from './config/model-schemas.ts';
export * from './config/models.ts';
export * from './config/policy-schemas.ts';
export * from './config/project-config.ts';
export * from './config/project-schema.ts';
export * from './config/proxy.ts';
export * from './config/schema.ts';
export type { Price, SpendingBudget } from './config/spending.ts';
export * from './documents.ts';
export * from './encodings.ts';
export * from './encryption.ts';
export * from './errors.ts';
export * from './folders.ts';
export * from './globs.ts';
export * from './hashing.ts';
export * from './ids.ts';
export * from './json-lines.ts';
export * from './json-spans.ts';
export { KeyedQueue } from './keyed-queue.ts';
export * from './keys.ts';
export * from './line-diff.ts';
export * from './live.ts';
export * from './lru.ts';
export * from './model-apis/table.ts';
export * from './nesting.ts';
export * from './operation.ts';
export * from './outbound.ts';
export * from './pages.ts';
export * from './path-rules.ts';
export * from './peers.ts';
export { PERSONAL_KINDS, type PersonalKind } from './personal-kinds.ts';
export * from './project-registry.ts';
export * from './repositories.ts';
export * from './scaling.ts';
export * from './search-terms.ts';
export * from './stop-words.ts';
export * from './syntax-tree.ts';
export * from './text.ts';
export * from './times.ts';
export * from './tokens/token-counter.ts';
export {
  genAiSpan,
  inSpan,
  memorySpan,
  PACKET_ID,
  retrievalSpan,
  startSpan,
  type TraceSpan,
  traceHeaders,
} from './tracing/spans.ts';
export * from './tracing/tracing.ts';
export * from './trust.ts';
export * from './validate.ts';
