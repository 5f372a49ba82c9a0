export type { PacketComparison } from './compare.ts';
export { oneLine } from './markdown.ts';
export { type ContextApi, contextApi } from './operations.ts';
export type { Exclusion, Packet, PacketItem, PacketSummary, Part, Receipt } from './packet.ts';
export { assertUsableSources } from './sections.ts';
export type { Candidate, Offer, PathVerdict, Source, SourceRequest } from './source.ts';
export { readTaskSpec, type Task, type TaskInput } from './task.ts';
export type { Explanation } from './why.ts';
