import * as z from 'zod';
import { canonicalJson, compareText, sha256 } from '../base/index.ts';
import type { Packet } from '../context/index.ts';
import { hashSchema } from '../ledger/index.ts';

const text = z.string().min(1, 'must not be empty').max(4096);
const line = z.int().positive();
const content = { contentHash: text.optional() };
const onGitHub = { repository: text, number: z.int().positive(), title: text.optional(), url: text.optional() };
const file = { id: text, name: text.optional(), mediaType: text.optional(), ...content };

const sourceSchemaWith = <More extends z.ZodRawShape>(more: More) =>
  z.discriminatedUnion('type', [
    z.strictObject({
      type: z.literal('file'),
      repository: text.optional(),
      commit: text.optional(),
      path: text,
      startLine: line.optional(),
      endLine: line.optional(),
      ...content,
      ...more,
    }),
    z.strictObject({ type: z.literal('github_issue'), ...onGitHub, ...more }),
    z.strictObject({ type: z.literal('github_pull_request'), ...onGitHub, commit: text.optional(), ...more }),
    z.strictObject({ type: z.literal('artifact'), ...file, ...more }),
    z.strictObject({ type: z.literal('upload'), ...file, ...more }),
    z.strictObject({ type: z.literal('memory'), id: text, version: line.optional(), ...more }),
    z.strictObject({ type: z.literal('packet'), id: text, ...more }),
  ]);

/**
 * A source as a caller passes it. `hash` is accepted so that a stored source can be passed back, but is always
 * recomputed.
 */
export const sourceInputSchema = sourceSchemaWith({ hash: hashSchema.optional() });
export type SourceInput = z.infer<typeof sourceInputSchema>;

export const usedSourceSchema = sourceSchemaWith({
  hash: hashSchema.describe('SHA-256 of the RFC 8785 form of the other fields'),
});
export type UsedSource = z.infer<typeof usedSourceSchema>;

/** Hashes all the fields of an object except `hash`. */
export const hashOfFields = ({ hash: _, ...fields }: { hash?: string | undefined; [field: string]: unknown }): string =>
  sha256(canonicalJson(fields));

/**
 * Redacts and hashes sources, removes duplicates, and sorts them by type and hash so that their input order does not
 * matter.
 */
export function canonicalSources(sources: readonly SourceInput[], mask: (text: string) => string): UsedSource[] {
  const hashed = sources.map((given): UsedSource => {
    const masked: SourceInput = JSON.parse(
      canonicalJson(JSON.parse(JSON.stringify(given), (_, value) => (typeof value === 'string' ? mask(value) : value))),
    );
    return { ...masked, hash: hashOfFields(masked) };
  });
  return [...new Map(hashed.map((source) => [source.hash, source])).values()].sort(
    (a, b) => compareText(a.type, b.type) || compareText(a.hash, b.hash),
  );
}

export const describeSource = (source: SourceInput): string =>
  sourceName(source) +
  (source.type === 'file' && source.startLine ? `:${source.startLine}-${source.endLine ?? source.startLine}` : '');

export function sourceName(source: SourceInput): string {
  if (source.type === 'file') return source.path;
  return 'number' in source
    ? `${source.repository}#${source.number}`
    : `${source.type} ${('name' in source && source.name) || source.id}`;
}

/** Returns the sources of a reply to this packet: the packet itself, and the files, documents and memory in it. */
export function sourcesOf({ id, items, parts }: Packet): SourceInput[] {
  const held = items.flatMap(({ kind, path, startLine, endLine, id, version, part }): SourceInput[] => {
    if (kind === 'related') return [];
    if (kind === 'document' && id !== undefined)
      return [{ type: 'upload', id, contentHash: sha256(parts[part]?.body ?? '') }];
    if (path !== undefined)
      return [{ type: 'file', path, startLine, endLine, contentHash: sha256(parts[part]?.body ?? '') }];
    return id !== undefined && (kind === 'memory' || kind === 'block') ? [{ type: 'memory', id, version }] : [];
  });
  return [{ type: 'packet', id }, ...held];
}
