export * from './errors.ts';
export * from './hashing.ts';
