// Each table belongs to one folder. Other folders ask that folder, and do not query the table.
import { readdirSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { expect, test } from 'vitest';
import { PROFILE_TABLES } from '../src/ledger/index.ts';

const TABLES_OF = {
  ledger: 'ledger_heads ledger_entries entry_templates profile_keys payloads attachments',
  search: 'search_documents search_counts vectors',
  context: 'packets packet_references packet_reference_lists model_calls exposures spending',
  webhooks: 'outbox',
  access: 'api_keys sign_outs',
  sessions: 'sessions messages append_keys erasure_marks conversations',
  memory: 'memory_commits memory_revisions memory_drafts memory_sources',
  documents: 'documents document_passages document_folders',
  packs: 'packs withdrawn_packs',
  guard: 'grants approvals passphrases',
  lineage: 'holds',
  interception: 'barred_calls',
  workflows: 'runs',
  jobs: 'job_states job_schedule',
};
const OWNER_OF = new Map(
  Object.entries(TABLES_OF).flatMap(([folder, tables]) => tables.split(' ').map((table) => [table, folder])),
);

/** This code works on every table by its nature: the schema and dialects, the upgrade of a store, and a profile's erasure. */
const WHOLE_STORE = /^(store\/|ledger\/(upgrade|erasures)\.ts)/;

const QUERY_CALLS =
  'selectFrom|insertInto|updateTable|deleteFrom|\\w+Join|rows\\s*\\.\\w+|insertRows|updateRows|selectByValues|resolveId|verifiedRows|rowPerEntry';
const QUERY = new RegExp(`\\b(?:${QUERY_CALLS})(?:<\\w+>)?\\(\\s*(?:[\\w.#]+,\\s*)?'(\\w+)`, 'g');
const RAW_SQL = /\bsql(?:<[^`]*?>)?`[^`]*`/g;

const tablesQueriedIn = (source) => [
  ...[...source.matchAll(QUERY)].map(([, table]) => table),
  ...(source.match(RAW_SQL) ?? []).flatMap((sql) => sql.match(/(?<=\b(?:from|join|into|update) )\w+/g) ?? []),
];

const sources = new Map(
  readdirSync('src', { recursive: true })
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts') && !WHOLE_STORE.test(path))
    .map((path) => [path, readFileSync(`src/${path}`, 'utf8')]),
);

test('every table has an owner', () => {
  expect([...OWNER_OF.keys()].sort()).toEqual(PROFILE_TABLES.toSorted());
});

test('each table is queried by its owner, and by no other folder', () => {
  const foldersOf = new Map(PROFILE_TABLES.map((table) => [table, new Set()]));
  for (const [path, source] of sources)
    for (const table of tablesQueriedIn(source)) foldersOf.get(table)?.add(path.split('/')[0]);
  expect(Object.fromEntries([...foldersOf].map(([table, folders]) => [table, [...folders].join()]))).toEqual(
    Object.fromEntries(OWNER_OF),
  );
});

test("no folder exports a query for a table's whole rows, which others could extend", () => {
  const builders = [...sources.values()].flatMap(
    (source) => source.match(/(?<=export const )\w+(?= = \([^)]*\) =>\s*db\s*\.selectFrom\((?![^;]*\.execute))/g) ?? [],
  );
  expect(builders).toContain('messagesOf');
  const exported = [...sources].flatMap(([path, source]) => (path.endsWith('index.ts') ? source.match(/\w+/g) : []));
  expect(builders.filter((name) => exported.includes(name))).toEqual([]);
});
