import * as z from 'zod';
import { type Caller, type Config, DocketError, firstLine } from '../base/index.ts';
import { heardBy, requestsToForget } from '../context/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { hide } from '../memory/index.ts';
import { erase, type Scope } from './erase.ts';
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
  items: z.array(z.string()).describe('The ids of the items that go, or went'),
  messages: z.array(z.string()),
  matches: z
    .array(z.object({ id: z.string(), text: z.string() }))
    .describe('The start of each of them. An agent gets none'),
  blocks: z.array(z.string()).describe('The blocks that mention it, or once did. They are left as they are'),
  documents: z
    .array(z.object({ id: z.string(), name: z.string().nullable().describe('An agent gets none') }))
    .describe('The documents that mention it in any version. They are left as they are'),
  dryRun: z.boolean(),
  commitId: z.string().nullable().describe("The commit that carried out an agent's request"),
});
export type Forgotten = z.infer<typeof forgottenSchema>;

const LONGEST_SHOWN = 200;
/** With one of these, the request points back at what the user said last. "Forget it" only drops a topic. */
const POINTS_BACK = /\b(?:that|this|just (?:said|told|mentioned|wrote))\W*(?:please|you)?\W*$/i;

export async function forget(
  services: { ledger: Ledger; config: Config },
  caller: Caller,
  { about, dryRun }: { about: string; dryRun: boolean },
): Promise<Forgotten> {
  const { ledger, config } = services;
  // A secret is stored as its placeholder, so it is looked for as one.
  const subject = subjectOf((await ledger.kitOf(caller.profile)).redact(about).text);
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
    ...(await described(view, await mentionsOf(view, subject))),
    documents: await documentsMentioning(view, subject),
  }));
  if (!dryRun) await erase(services, caller, (view) => scopeOf(view, subject), false);
  return { ...found, dryRun, commitId: null };
}

async function scopeOf(view: View, subject: readonly string[][]): Promise<Scope> {
  const { items, messages, spared } = await mentionsOf(view, subject);
  const ids = new Set([...items, ...messages]);
  const payloads = await otherMentionsOf(view, subject);
  // The subject itself must not go on the ledger, which keeps everything.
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

async function described(view: View, { items, messages, blocks, textIds }: Mentions) {
  const textOf = await view.payloads.get(textIds.values());
  const matches = [...textIds].map(([id, text]) => ({
    id,
    text: firstLine(textOf(text).replace(/\s+/g, ' '), LONGEST_SHOWN),
  }));
  return { items, messages, blocks, matches };
}

/** Only the user's latest turn counts, so no page, tool result or earlier request can set it off. */
async function assertUserAsked(view: View, caller: Caller, subject: readonly string[][]): Promise<void> {
  const [latest, earlier] = (await heardBy(view, caller)).turns;
  const isAsked = requestsToForget(latest?.text ?? '').some(
    (request) =>
      mentions(request, subject) ||
      (POINTS_BACK.test(request) && mentions(`${earlier?.text ?? ''}\n${latest?.text.split(request)[0]}`, subject)),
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
