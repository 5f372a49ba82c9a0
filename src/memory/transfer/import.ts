import * as z from 'zod';
import { batches, type Config, DocketError, groupBy, isRecord, newId, sum, validate } from '../../base/index.ts';
import { formatOfName, looksLikeHtml, needsConverting } from '../../convert/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { selectIn } from '../../store/index.ts';
import { type Commit, commitSummarySchema } from '../commits/commit.ts';
import { planEdits } from '../commits/plan-edits.ts';
import { type CommitProposal, submit } from '../commits/submit.ts';
import { WorkingCopy } from '../commits/working-copy.ts';
import { MAX_EDITS } from '../edits.ts';
import { flagsIn } from '../gates/flags.ts';
import { flagsOf } from '../gates/review.ts';
import type { MemoryChange } from '../model.ts';
import { repeatHashes } from '../repeats.ts';
import { hydrate, revisionsOf } from '../revisions.ts';
import { type ExportLine, HEADER, lineSchema } from './docket-format.ts';
import { graphNotes, jsonRecords, markdownNotes, mem0Notes, type Note } from './other-formats.ts';

export const formatSchema = z.enum(['docket', 'markdown', 'mem0', 'mcp']);
type Format = z.infer<typeof formatSchema>;

export const importResultSchema = z.object({
  format: formatSchema,
  commits: z
    .array(commitSummarySchema)
    .describe('The commits that were made. Flagged entries get separate commits, which wait for review'),
  skipped: z.int().describe('The number of entries that were already in memory'),
});
export type ImportResult = z.infer<typeof importResultSchema>;

export interface MemoryImportOptions {
  format?: Format | undefined;
  name: string;
  user?: string | undefined;
}

type Entry = Omit<Extract<ExportLine, { type: 'memory' }>, 'type'>;

/** Imports memory in one transaction, so an error anywhere means that nothing is imported. */
export async function importMemory(
  journal: Journal,
  config: Config,
  given: string,
  options: MemoryImportOptions,
): Promise<ImportResult> {
  const text = given.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  if (text.trim() === '') throw new DocketError('invalid_input', `${options.name} is empty`);
  const { name, user, format = detectFormat(text, name) } = options;
  const readNotes = { markdown: markdownNotes, mem0: mem0Notes, mcp: graphNotes };
  const { commits, skipped } =
    format === 'docket'
      ? await importOwn(
          journal,
          config,
          jsonRecords(text, name).map(({ where, value }) => validate(lineSchema, value, { what: where })),
        )
      : await importNotes(journal, config, readNotes[format](text, name, user), format);
  const made = commits.filter(({ status }) => status !== 'unchanged').map(({ receipt: _, ...summary }) => summary);
  return { format, commits: made, skipped };
}

/**
 * Refuses a web page or a manual, and points to `documents`. As memory it would be split into items that no later
 * version replaces.
 */
export function assertNotDocument(name: string, text = ''): void {
  if (!needsConverting(name) && formatOfName(name) !== 'html' && !looksLikeHtml(text)) return;
  throw new DocketError('invalid_input', `${name} is a document, and memory takes only short notes`, {
    hint: 'Add it with `docket document add FILE`, or documents.add() in the library.',
  });
}

function detectFormat(text: string, name: string): Format {
  assertNotDocument(name, text);
  if (/\.(md|markdown)$/i.test(name) || !(/\.jsonl?$/i.test(name) || /^\s*(\{|\[\s*[{\]])/.test(text)))
    return 'markdown';
  const [first] = jsonRecords(text, name);
  const record = isRecord(first?.value) ? first.value : {};
  if (!first || 'memory' in record) return 'mem0';
  if (record.type === 'entity' || record.type === 'relation') return 'mcp';
  if (record.type === HEADER.type || record.type === 'memory') return 'docket';
  throw new DocketError('invalid_input', `Invalid ${first.where}: it is in no format that Docket imports`, {
    hint: "Docket imports its own export, Markdown, mem0's list of memories and the MCP memory server's file.",
  });
}

async function importNotes(journal: Journal, config: Config, notes: Note[], format: Format) {
  const isFlagged = ({ content, title = '', tags = [] }: Note) =>
    flagsIn([title, ...tags, content].join('\n'), 'other').length > 0;
  const hashesOf = ({ content }: Note) =>
    repeatHashes(journal.profileServices, journal.profileServices.redact(content).text);
  // A flagged note is skipped if it already waits for review, or was rejected.
  const unapplied = await selectIn(notes.filter(isFlagged).flatMap(hashesOf), (batch) =>
    revisionsOf(journal).where('repeat_hash', 'in', batch).where('from_seq', 'is', null).execute(),
  );
  const proposed = new Set(unapplied.map(({ repeat_hash }) => repeat_hash));
  const fresh =
    proposed.size > 0
      ? notes.filter((note) => !isFlagged(note) || !hashesOf(note).some((hash) => proposed.has(hash)))
      : notes;
  const commits: Commit[] = [];
  for (const group of groupBy(fresh, isFlagged).values()) {
    for (const batch of batches(group, MAX_EDITS)) {
      const edits = batch.map((note) => ({ op: 'insert' as const, ...note }));
      // Only Markdown notes get the owner's trust. Another system's memories were written by its model, not by the
      // owner who imports them.
      const trust = format === 'markdown' ? 'owner' : 'agent';
      const proposal = await planEdits(journal, config, { message: `Import from ${format}`, edits, trust });
      commits.push(await submit(journal, config, { ...proposal, kind: 'import' }));
    }
  }
  return { commits, skipped: notes.length - fresh.length + sum(commits, ({ receipt }) => receipt.skipped.length) };
}

async function importOwn(journal: Journal, config: Config, lines: ExportLine[]) {
  const commits: Commit[] = [];
  let skipped = 0;
  const commit = async (entries: Entry[], message: string, held: boolean): Promise<void> => {
    const changes = await merge(journal, entries, held);
    skipped += entries.length - entries.filter(({ target }) => changes.has(target)).length;
    const proposal: CommitProposal = {
      id: newId(),
      kind: 'import',
      message,
      changes: [...changes.values()],
      trust: 'owner',
      held,
    };
    commits.push(await submit(journal, config, proposal));
  };
  const entries = lines.filter((line) => line.type === 'memory');
  const isFlagged = ({ target, value }: Entry) =>
    flagsOf({ target, before: undefined, after: value }, 'owner', false).length > 0;
  for (const group of groupBy(entries, isFlagged).values()) {
    for (const batch of batches(group, MAX_EDITS)) await commit(batch, 'Import from docket', false);
  }
  for (const { message, changes } of lines.filter((line) => line.type === 'quarantined')) {
    await commit(
      changes.map((change) => ({ ...change, history: [] })),
      message,
      true,
    );
  }
  return { commits, skipped };
}

/**
 * Merges exported entries into memory. A new target is imported with its history. If both sides have a value, the one
 * that was written later wins.
 */
async function merge(journal: Journal, entries: Entry[], isProposal: boolean): Promise<Map<string, MemoryChange>> {
  const copy = new WorkingCopy(journal);
  const values = entries.flatMap(({ value }) => (value?.tier ? value : []));
  await copy.load(entries.map(({ target }) => target));
  await copy.loadConflicting(
    values,
    values.map(({ content }) => content),
  );
  const own = new Set(entries.map(({ target }) => target));
  const unapplied = await selectIn(own, (batch) =>
    revisionsOf(journal).where('target', 'in', batch).where('from_seq', 'is', null).execute(),
  );
  const proposed = new Set(
    (await hydrate(journal, unapplied)).map(({ target, value }) => `${target} ${value?.content}`),
  );
  for (const { target, version, value, supersededBy, history } of entries) {
    // An entry is skipped if it already waits for review, or was rejected.
    if (proposed.has(`${target} ${value?.content}`)) continue;
    const here = copy.stored(target);
    if (here) {
      const wasRolledBack = here.sameAs === 0;
      const isLater = value && !here.isErased && (here.value ? value.updatedAt > here.value.updatedAt : wasRolledBack);
      if ((isLater || isProposal) && !(value && copy.holderOfKey(value, target)))
        copy.set(target, value, { supersededBy });
      continue;
    }
    if (value?.tier && copy.duplicatesOf(value).some((twin) => !own.has(twin) && copy.valueOf(twin)?.key === value.key))
      continue;
    const holder = value && copy.holderOfKey(value);
    if (holder && !isProposal && (copy.valueOf(holder)?.updatedAt ?? 0) > value.updatedAt) {
      const past = [...history, { version, value, supersededBy }];
      copy.set(target, null, { past, version: version + 1, supersededBy: holder });
      continue;
    }
    if (holder) copy.set(holder, null, { supersededBy: target });
    copy.set(target, value, { past: history, version, supersededBy });
  }
  return new Map(copy.changes().map((change) => [change.target, change]));
}
