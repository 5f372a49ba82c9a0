import * as z from 'zod';
import { type Caller, type Config, DocketError, firstLine } from '../base/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { hide, requestsToForget } from '../memory/index.ts';
import { readUserStatements } from '../sessions/index.ts';
import { type ErasureScope, erase } from './erase.ts';
import { assertNotHeld } from './holds.ts';
import {
  documentsMentioning,
  type Mentions,
  mentions,
  mentionsOf,
  otherMentionsOf,
  subjectOf,
  wordsOfJson,
} from './mentions.ts';

export const forgottenSchema = z.object({
  items: z.array(z.string()).describe('The ids of the items that were forgotten, or would be in a dry run'),
  messages: z.array(z.string()),
  matches: z
    .array(z.object({ id: z.string(), text: z.string() }))
    .describe('The start of the text of each matching item and message. Empty for an agent'),
  blocks: z.array(z.string()).describe('The blocks that mention the subject, or once did. They are not changed'),
  documents: z
    .array(z.object({ id: z.string(), name: z.string().nullable().describe('Null for an agent') }))
    .describe('The documents that mention the subject in any version. They are not changed'),
  dryRun: z.boolean(),
  commitId: z.string().nullable().describe("The commit that carried out an agent's request"),
});
export type Forgotten = z.infer<typeof forgottenSchema>;

const MAX_EXCERPT_LENGTH = 200;
/**
 * Matches a request that refers to what the user said last, such as "forget that". "Forget it" does not match, because
 * it only drops a topic.
 */
const REFERS_TO_LAST_MESSAGE = /\b(?:that|this|just (?:said|told|mentioned|wrote))\W*(?:please|you)?\W*$/i;

/**
 * Forgets the items and messages about a subject. For an owner they are erased. For any other caller they are hidden by
 * a commit, and only if the user asked for it.
 */
export async function forget(
  services: { ledger: Ledger; config: Config },
  caller: Caller,
  { about, dryRun }: { about: string; dryRun: boolean },
): Promise<Forgotten> {
  const { ledger, config } = services;
  // A secret is stored as its placeholder, so the subject is redacted before the search.
  const subject = subjectOf((await ledger.servicesOf(caller.profile)).redact(about).text);
  if (caller.role !== 'owner')
    return ledger.write(caller, async (journal) => {
      await assertUserAsked(journal, caller, subject);
      const { items, messages, blocks } = await mentionsOf(journal, subject);
      const commit =
        dryRun || items.length + messages.length === 0 ? undefined : await hide(journal, config, { items, messages });
      const documents = (await documentsMentioning(journal, subject)).map(({ id }) => ({ id, name: null }));
      return { items, messages, blocks, documents, matches: [], dryRun, commitId: commit?.id ?? null };
    });

  await ledger.read(caller.profile, assertNotHeld);
  const found = await ledger.read(caller.profile, async (view) => ({
    ...(await withExcerpts(view, await mentionsOf(view, subject))),
    documents: await documentsMentioning(view, subject),
  }));
  if (!dryRun) await erase(services, caller, (view) => scopeOf(view, subject), false);
  return { ...found, dryRun, commitId: null };
}

async function scopeOf(view: View, subject: readonly string[][]): Promise<ErasureScope> {
  const { items, messages, spared } = await mentionsOf(view, subject);
  const ids = new Set([...items, ...messages]);
  const payloads = await otherMentionsOf(view, subject);
  // The ledger keeps its entries forever, so the entry names the fixed word "forget" and not the real subject.
  return {
    subject: 'forget',
    select: {
      message: (id) => ids.has(id),
      target: ({ target }) => ids.has(target),
      payloads,
      spared,
      draft: (document) => mentions(wordsOfJson(JSON.parse(document)), subject),
    },
  };
}

async function withExcerpts(view: View, { items, messages, blocks, textIds }: Mentions) {
  const textOf = await view.payloads.get(textIds.values());
  const matches = [...textIds].map(([id, text]) => ({
    id,
    text: firstLine(textOf(text).replace(/\s+/g, ' '), MAX_EXCERPT_LENGTH),
  }));
  return { items, messages, blocks, matches };
}

/**
 * Throws unless the user's latest turn asks to forget the subject. Only that turn counts, so that no web page, tool
 * result or earlier request can trigger forgetting.
 */
async function assertUserAsked(view: View, caller: Caller, subject: readonly string[][]): Promise<void> {
  const [latest, earlier] = (await readUserStatements(view, caller)).turns;
  const isAsked = requestsToForget(latest?.text ?? '').some(
    (request) =>
      mentions(request, subject) ||
      (REFERS_TO_LAST_MESSAGE.test(request) &&
        mentions(`${earlier?.text ?? ''}\n${latest?.text.split(request)[0]}`, subject)),
  );
  if (isAsked) return;
  throw new DocketError(
    'forbidden',
    "Nothing was forgotten, because the user's latest message on record does not ask for that",
    {
      hint: 'If the user did ask, name the subject in their words. The owner can also run: docket memory forget WORDS',
    },
  );
}
