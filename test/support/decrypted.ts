// Decrypts a store's rows with its keys, so that a test which looks for a text does not pass only because of encryption.
import { join } from 'node:path';
import { decrypt, readKeys } from '../../src/base/index.ts';
import { draftContext } from '../../src/ledger/cipher-contexts.ts';
import { decompress } from '../../src/ledger/compression.ts';
import { cryptValues, hasMetadata } from '../../src/ledger/entry-rows.ts';
import { contextOfBody } from '../../src/ledger/payloads.ts';
import { joinLeaf } from '../../src/ledger/templates.ts';

export const QUERIES = [
  'select * from profile_keys',
  'select * from payloads where body is not null',
  'select * from memory_drafts',
  `select entry.profile, text, leaf, seal from ledger_entries as entry
    join entry_templates as shared on shared.profile = entry.profile and shared.id = entry.template_id`,
];

/** Takes the rows of each query in QUERIES, and returns the decrypted texts, drafts and ledger entries. */
export function decryptRows(home, [keyRows, payloads, drafts, entries]) {
  const { wrappingKey } = readKeys(join(home, 'keys.json'));
  const keys = new Map(keyRows.map(({ profile, wrapped }) => [profile, decrypt(wrappingKey, wrapped, profile)]));
  const textOf = ({ profile }, bytes, context) => decrypt(keys.get(profile).subarray(64), bytes, context);
  return [
    ...payloads.map((row) => decompress(textOf(row, row.body, contextOfBody(row)))),
    ...drafts.map((row) => textOf(row, Buffer.from(row.document, 'base64'), draftContext(row.id))),
    ...entries.map(({ profile, text, leaf, seal }) => {
      const values = hasMetadata(text) ? cryptValues(keys.get(profile).subarray(32, 64), seal, leaf) : leaf;
      return joinLeaf({ template: text, values });
    }),
  ].join('\n');
}

export const decryptedStore = async ({ home, sql }) =>
  decryptRows(home, await Promise.all(QUERIES.map((query) => sql(query))));
