import * as z from 'zod';
import { DocketError, isRecord, parseDocument, plural, shortId, validate } from '../../../base/index.ts';
import type { DocketClient, MemoryEdit, Tier } from '../../../index.ts';
import { editsSchema } from '../../../memory/index.ts';
import { withClient } from '../client.ts';
import { reportCommit } from '../describe-commit.ts';
import { readFileOrStdin, readStdin } from '../input.ts';
import { metadataOf } from '../metadata.ts';
import { type GlobalOptions, print, table, toSeconds } from '../output.ts';

interface CommitOptions extends GlobalOptions {
  message?: string;
  draft?: string;
}

interface EditOptions extends CommitOptions {
  confidence?: number;
  selector?: string;
  expectVersion?: number;
  block?: string;
  tier?: Tier;
  title?: string;
  tag?: string[];
  key?: string;
  namespace?: string;
  pin?: boolean;
  expiresAt?: string;
  validFrom?: string;
  validUntil?: string;
  meta?: string[];
  supersedes?: string;
}

export async function add(options: EditOptions, text: string): Promise<void> {
  const edit = { op: 'insert', block: options.block, content: await contentOf(text), ...fieldsOf(options) };
  await withClient(options, (client) => send(client, options, [edit]));
}

export async function edit(options: EditOptions, target: string, text: string | undefined): Promise<void> {
  const fields = {
    op: 'replace',
    content: text === undefined ? undefined : await contentOf(text),
    ...fieldsOf(options),
  };
  await withClient(options, async (client) =>
    send(client, options, [{ ...fields, ...(await targetOf(client, target)) }]),
  );
}

export async function remove(options: EditOptions, target: string): Promise<void> {
  await withClient(options, async (client) =>
    send(client, options, [{ op: 'delete', ...fieldsOf(options), ...(await targetOf(client, target)) }]),
  );
}

export async function commitFile(options: CommitOptions, file: string): Promise<void> {
  const { text, name } = await readFileOrStdin(file);
  const { value, origin } = await parseDocument(text, name);
  const { message, edits, ...rest } = isRecord(value) ? value : { message: undefined, edits: value };
  if (!Array.isArray(edits) || Object.keys(rest).length > 0) {
    throw new DocketError(
      'invalid_input',
      `Invalid ${name}: it must be a list of edits, or have only message and edits`,
    );
  }
  // The edits are validated here although the library does so too, because its errors cannot name the file and line.
  if (isRecord(value)) validate(z.object({ edits: editsSchema }), value, origin);
  else validate(editsSchema, value, origin);
  await withClient(options, (client) =>
    send(client, { message: message === undefined ? '' : String(message), ...options }, edits),
  );
}

export async function begin(options: CommitOptions): Promise<void> {
  print(options, await withClient(options, ({ memory }) => memory.begin({ message: options.message })), ({ id }) => [
    id,
  ]);
}

export async function finish(options: GlobalOptions, id: string): Promise<void> {
  reportCommit(options, await withClient(options, ({ memory }) => memory.finish(id)));
}

export async function cancel(options: GlobalOptions, id: string): Promise<void> {
  const draft = await withClient(options, ({ memory }) => memory.cancel(id));
  print(options, draft, () => [`Cancelled draft ${shortId(draft.id)} with ${plural(draft.edits, 'edit')}.`]);
}

export async function listDrafts(options: GlobalOptions): Promise<void> {
  print(options, await withClient(options, ({ memory }) => memory.drafts()), (drafts) =>
    table(
      drafts.map(({ id, createdAt, actor, edits, message }) => [
        shortId(id),
        toSeconds(createdAt),
        actor,
        plural(edits, 'edit'),
        message,
      ]),
    ),
  );
}

const contentOf = async (text: string): Promise<string> => (text === '-' ? (await readStdin()).trimEnd() : text);

function fieldsOf({ tag, pin, meta, ...options }: EditOptions) {
  const {
    confidence,
    selector,
    expectVersion,
    tier,
    title,
    key,
    namespace,
    expiresAt,
    validFrom,
    validUntil,
    supersedes,
  } = options;
  const times = { expiresAt, validFrom, validUntil };
  return {
    confidence,
    selector,
    expectVersion,
    tier,
    title,
    tags: tag,
    key,
    namespace,
    pinned: pin,
    metadata: metadataOf(meta),
    supersedes,
    ...times,
  };
}

async function targetOf({ memory }: DocketClient, target: string): Promise<{ block: string } | { item: string }> {
  const isItem = /^[0-9a-f]+$/i.test(target) && !(await memory.blocks()).some(({ name }) => name === target);
  return isItem ? { item: target } : { block: target };
}

/**
 * Commits the edits, or stages them with --draft. The library validates them, and reports a flag that does not apply to
 * its target.
 */
async function send({ memory }: DocketClient, options: CommitOptions, given: unknown[]): Promise<void> {
  const edits: MemoryEdit[] = JSON.parse(JSON.stringify(given));
  if (options.draft === undefined)
    return reportCommit(options, await memory.commit({ message: options.message, edits }));
  const draft = await memory.stage(options.draft, edits);
  print(options, draft, () => [`Draft ${shortId(draft.id)} holds ${plural(draft.edits, 'edit')}.`]);
}
