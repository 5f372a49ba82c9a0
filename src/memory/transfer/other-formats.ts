import * as z from 'zod';
import {
  camelCase,
  DocketError,
  firstLine,
  isRecord,
  type JsonLine,
  parseJsonLines,
  parseWholeJson,
  timeSchema,
  validate,
} from '../../base/index.ts';
import { contentSchema } from '../edits.ts';

export interface Note {
  content: string;
  title?: string | undefined;
  tags?: string[];
  createdAt?: number | undefined;
  updatedAt?: number | undefined;
  expiresAt?: number | undefined;
}

const textSchema = contentSchema.refine((text) => text.trim() !== '', 'must not be empty');
const asLabel = (text: string): string => firstLine(text.replace(/\p{Cc}/gu, ' '), 200);

/**
 * Splits Markdown into notes. Each paragraph and each top-level list entry is a note, with the heading above it as its
 * title.
 */
export function markdownNotes(text: string, name: string): Note[] {
  const notes: { line: number; title: string | undefined; lines: string[] }[] = [];
  const lines = text.split('\n');
  const frontMatterEnd = lines[0] === '---' ? lines.indexOf('---', 1) : -1;
  let title: string | undefined;
  let open: string[] | undefined;
  let fence: string | undefined;
  let isListed = false;
  for (const [index, line] of lines.entries()) {
    if (index <= frontMatterEnd) continue;
    const marks = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    const heading = fence ? undefined : /^#{1,6}\s+(.*)/.exec(line)?.[1];
    const bullet = fence ? undefined : /^(?:[-*+]|\d{1,9}[.)])\s+/.exec(line)?.[0];
    const startsParagraph = !fence && !marks && /^\S/.test(line) && !lines[index - 1]?.trim();
    const underlined = !fence && /^(=+|-{2,})\s*$/.test(line) && notes.at(-1)?.line === index && !isListed;
    if (underlined) {
      title = asLabel(notes.pop()?.lines.join(' ').trim() ?? '');
      open = undefined;
    } else if (heading !== undefined || (!fence && /^([-*_]\s*){3,}$/.test(line))) {
      title = heading === undefined ? title : asLabel(heading.trim()) || undefined;
      open = undefined;
    } else if (bullet || startsParagraph || (!open && line.trim())) {
      open = [line.slice(bullet?.length)];
      isListed = bullet !== undefined;
      notes.push({ line: index + 1, title, lines: open });
    } else open?.push(line);
    if (marks) fence = fence ? (marks.startsWith(fence) ? undefined : fence) : marks;
  }
  return notes.flatMap(({ line, title, lines }) => {
    const content = lines.join('\n').trim();
    return content ? { title, content: validate(textSchema, content, { what: `${name}, line ${line}` }) } : [];
  });
}

const mem0Schema = z.object({
  memory: textSchema,
  userId: z
    .union([z.string(), z.number()])
    .transform((id) => String(id).normalize('NFC'))
    .nullish(),
  categories: z.array(z.string()).nullish(),
  metadata: z.record(z.string(), z.unknown()).nullish(),
  createdAt: timeSchema.nullish(),
  updatedAt: timeSchema.nullish(),
  expirationDate: timeSchema.nullish(),
});

/**
 * Reads the records of JSON Lines, or of a JSON list that is bare or under `results` or `memories`. Each comes with its
 * position for error messages.
 */
export function jsonRecords(text: string, name: string): { where: string; value: unknown }[] {
  const whole = parseWholeJson(text, name);
  const list = isRecord(whole) ? (whole.results ?? whole.memories) : whole;
  if (Array.isArray(list)) return list.map((value, index) => ({ where: `${name}, entry ${index + 1}`, value }));
  const lines: JsonLine[] = isRecord(whole) ? [{ line: 1, value: whole }] : parseJsonLines(text, name);
  return lines.map(({ line, value }) => ({ where: `${name}, line ${line}`, value }));
}

/**
 * Normalises a mem0 record. mem0 writes snake_case from Python and camelCase from JavaScript, and some of its stores
 * put the user's id in `metadata`.
 */
function inCamelCase(record: unknown): unknown {
  if (!isRecord(record)) return record;
  const metadata = isRecord(record.metadata) ? record.metadata : {};
  const fields = Object.entries(record).flatMap(([key, value]) => (value === null ? [] : [[camelCase(key), value]]));
  return { userId: metadata.userId ?? metadata.user_id, ...Object.fromEntries(fields) };
}

/** Reads the notes in the output of mem0's `get_all` or `getAll`. */
export function mem0Notes(text: string, name: string, given: string | undefined): Note[] {
  const user = given?.normalize('NFC');
  const records = jsonRecords(text, name).map(({ where, value }) =>
    validate(mem0Schema, inCamelCase(value), { what: where }),
  );
  const users = [...new Set(records.flatMap(({ userId }) => userId ?? []))];
  // Several users' memories are refused, because in one profile they would leak into each other's packets.
  if (user === undefined ? users.length > 1 : !users.includes(user)) {
    const problem =
      user === undefined ? `holds the memories of ${users.length} users` : `has no memories of the user ${user}`;
    throw new DocketError('invalid_input', `${name} ${problem}`, {
      hint: `Import each into a profile of its own, with --user. Among them: ${users.slice(0, 5).join(', ')}.`,
    });
  }
  return records
    .filter(({ userId }) => user === undefined || userId === user)
    .map(({ memory, categories, metadata, createdAt, updatedAt, expirationDate }) => {
      const pairs = Object.entries(metadata ?? {}).map(
        ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
      );
      return {
        content: memory,
        tags: [...(categories ?? []), ...pairs].map(asLabel).filter(Boolean).slice(0, 100),
        createdAt: createdAt ?? undefined,
        updatedAt: updatedAt ?? createdAt ?? undefined,
        expiresAt: expirationDate ?? undefined,
      };
    });
}

const graphSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('entity'),
    name: textSchema,
    entityType: z.string(),
    observations: z.array(contentSchema),
  }),
  z.object({ type: z.literal('relation'), from: textSchema, to: textSchema, relationType: z.string() }),
]);

/** Reads the knowledge graph of the MCP reference memory server. Each observation and each relation becomes a note. */
export function graphNotes(text: string, name: string): Note[] {
  return jsonRecords(text, name).flatMap(({ where, value }): Note[] => {
    const record = validate(graphSchema, value, { what: where });
    if (record.type === 'relation') {
      return [
        { content: `${record.from} ${record.relationType.replaceAll('_', ' ')} ${record.to}`, tags: ['relation'] },
      ];
    }
    const facts = record.observations.length > 0 ? record.observations : [record.entityType];
    // The entity's name is added to the text, so that the same observation about two entities does not count as a
    // repeat.
    return facts.map((fact) => ({
      content: `${record.name}: ${fact}`,
      tags: [asLabel(record.entityType)].filter(Boolean),
    }));
  });
}
