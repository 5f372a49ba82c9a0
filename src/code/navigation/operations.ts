import * as z from 'zod';
import {
  globsSchema,
  nameSchema,
  operationFactory,
  pageQueryShape,
  pathRulesSchema,
  privacySchema,
  type RunOperation,
} from '../../base/index.ts';
import { draftOutline } from './outline.ts';
import { type CodeServices, recordPage } from './record-page.ts';
import { draftReferences } from './references.ts';
import {
  type Outline,
  outlineSchema,
  type References,
  referencesSchema,
  type SearchResults,
  searchResultsSchema,
} from './results.ts';
import { draftSearch } from './search.ts';

const operation = operationFactory<CodeServices>();

const commonShape = (defaultLimit: number) => ({
  project: z.string().min(1, 'must not be empty'),
  privacy: privacySchema.optional(),
  local: z.boolean().optional().describe('Includes files that config marks localOnly'),
  sessionId: nameSchema.optional(),
  limit: pageQueryShape.limit.unwrap().default(defaultLimit),
  cursor: pageQueryShape.cursor,
});

const scopeShape = {
  include: globsSchema.optional().describe('Lists only what is in these folders, files or globs'),
  exclude: pathRulesSchema.optional(),
};

const search = operation({
  name: 'code.search',
  summary: 'Searches a project for a name or some words, and returns one line for each hit.',
  role: 'agent',
  input: z.strictObject({
    query: z.string().trim().min(1, 'must not be empty').max(2000),
    ...scopeShape,
    ...commonShape(20),
  }),
  output: searchResultsSchema,
  handle: (services, caller, { query, limit, cursor, ...task }) =>
    recordPage(services, caller, { ...task, section: 'search', summary: query }, (project) =>
      draftSearch(project, { limit, cursor }),
    ),
});

const outline = operation({
  name: 'code.outline',
  summary: "Lists a file's symbols with their lines and signatures.",
  role: 'agent',
  input: z.strictObject({ path: z.string().min(1, 'must not be empty').max(4096), ...commonShape(1000) }),
  output: outlineSchema,
  handle: (services, caller, { path, limit, cursor, ...task }) =>
    recordPage(services, caller, { ...task, section: 'outline', files: [path] }, ({ workspace }) =>
      draftOutline(workspace, { limit, cursor }),
    ),
});

const references = operation({
  name: 'code.references',
  summary: 'Lists every line that refers to a symbol, the certain ones first.',
  role: 'agent',
  input: z.strictObject({
    // The choices offered for an ambiguous name start with a path, so this can be longer than a name.
    symbol: z
      .string()
      .trim()
      .min(1, 'must not be empty')
      .max(4096)
      .describe('name, Class.method, path:name or path:LINE'),
    ...scopeShape,
    ...commonShape(50),
  }),
  output: referencesSchema,
  handle: (services, caller, { symbol, include, exclude, limit, cursor, ...task }) =>
    recordPage(services, caller, { ...task, section: 'references', target: symbol }, ({ workspace }) =>
      draftReferences(workspace, { include, exclude, limit, cursor }),
    ),
});

/**
 * Search, outlines and references for navigating a project. Each page of results is masked, obeys the path rules and is
 * recorded on the ledger as a packet.
 */
export interface CodeApi {
  /**
   * Searches for a name or some words. The definitions of a name come first. `limit` defaults to 20.
   *
   * @example
   * const { items } = await client.code.search({ project: '.', query: 'parseCookie' });
   */
  search(input: z.input<typeof search.input>): Promise<SearchResults>;
  /**
   * Lists a file's symbols. To read one, build a packet with `files: ['PATH:START-END']`. `limit` defaults to 1,000.
   *
   * @example
   * const { items } = await client.code.outline({ project: '.', path: 'src/cookie.ts' });
   */
  outline(input: z.input<typeof outline.input>): Promise<Outline>;
  /**
   * Lists the lines that refer to a symbol: first the certain ones, then those that only share its name. `limit`
   * defaults to 50.
   *
   * @example
   * const { total, items } = await client.code.references({ project: '.', symbol: 'parseCookie' });
   */
  references(input: z.input<typeof references.input>): Promise<References>;
}

export const codeApi = (run: RunOperation<CodeServices>): CodeApi => ({
  search: (input) => run(search, input),
  outline: (input) => run(outline, input),
  references: (input) => run(references, input),
});

export const CODE_OPERATIONS = [search, outline, references];
