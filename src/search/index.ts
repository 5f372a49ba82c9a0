export { auditCollection } from './audit.ts';
export { Collection, purgeIndex, type Searchable } from './collection.ts';
export { excerptOf, passagesOf, type Span } from './passages.ts';
export { type Hit, search } from './search.ts';
export { tokensOf } from './term-vector.ts';
