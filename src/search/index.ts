export { auditCollection } from './audit.ts';
export { Collection, type Searchable } from './collection.ts';
export { excerptOf } from './passages.ts';
export { type Hit, search } from './search.ts';
