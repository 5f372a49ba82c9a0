import * as z from 'zod';
import { pageSchema } from '../../base/index.ts';
import { SYMBOL_KINDS } from '../outline/symbol.ts';

const recorded = {
  notes: z.array(z.string()).describe('What the items do not show, such as files that could not be searched'),
  packetId: z.string().describe('The packet that holds this page on the ledger'),
  text: z.string().describe("That packet's text, which is the page as a model should get it"),
};

/** The fields that are added to a page when it is recorded on the ledger. */
export type RecordedPageFields = z.infer<z.ZodObject<typeof recorded>>;

const lineText = z.string().describe('The line, masked and trimmed. A long one is cut, and … marks the cut');
const enclosing = z.string().nullable().describe('The symbol around the line, as in Client.send');

const searchHitSchema = z.object({
  path: z.string(),
  startLine: z.int(),
  endLine: z.int(),
  symbol: enclosing,
  line: z.int().describe('The line that matches best'),
  text: lineText,
});
/** A symbol or some lines that match a query. */
export type SearchHit = z.infer<typeof searchHitSchema>;

export const searchResultsSchema = pageSchema(searchHitSchema).extend({
  unmatched: z.array(z.string()).describe("The query's words that occur nowhere in scope, in lower case"),
  ...recorded,
});
/** A page of hits, best first. */
export type SearchResults = z.infer<typeof searchResultsSchema>;

const outlineItemSchema = z.object({
  name: z.string(),
  kind: z.enum(SYMBOL_KINDS),
  startLine: z.int(),
  endLine: z.int(),
  symbol: z.string().describe('The name prefixed with those of the enclosing symbols, as in Client.send'),
  depth: z.int().describe('The number of enclosing symbols'),
  signature: lineText,
});
/** A definition, a Markdown section or a notebook cell. */
export type OutlineItem = z.infer<typeof outlineItemSchema>;

export const outlineSchema = pageSchema(outlineItemSchema).extend({
  path: z.string(),
  lines: z.int().describe('The number of lines in the file'),
  total: z.int().describe('The number of symbols on all pages'),
  ...recorded,
});
/** A page of a file's symbols, in the order of their lines. */
export type Outline = z.infer<typeof outlineSchema>;

const codeReferenceSchema = z.object({
  path: z.string(),
  line: z.int(),
  text: lineText,
  certain: z.boolean().describe('True if resolved through scopes, imports and types. False if only the name matches'),
  relation: z
    .enum(['call', 'type', 'import', 'override', 'other', 'mention'])
    .describe('An override redefines or implements the symbol. A mention is in code that is not parsed'),
  symbol: enclosing,
});
/** A line that refers, or may refer, to a symbol. */
export type CodeReference = z.infer<typeof codeReferenceSchema>;

export const referencesSchema = pageSchema(codeReferenceSchema).extend({
  total: z.int().describe('The number of references on all pages'),
  totalCertain: z.int().describe('The number of certain references, which are listed first'),
  definitions: z.array(z.object({ path: z.string(), startLine: z.int(), endLine: z.int(), symbol: z.string() })),
  ...recorded,
});
/** A page of a symbol's references. */
export type References = z.infer<typeof referencesSchema>;
