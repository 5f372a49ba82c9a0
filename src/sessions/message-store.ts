import { dateInWords, groupBy, isoTime, type Role, sha256, type TimeZone, toWallTime } from '../base/index.ts';
import { spokenText, spokenTexts } from '../context/index.ts';
import { DAMAGED, disagreements, ERASED, type ProfileServices, type RowCheck, type View } from '../ledger/index.ts';
import { Collection, countAhead, type Searchable } from '../search/index.ts';
import { selectByValues, type Tables, valuesInRows } from '../store/index.ts';
import { markedMessages, marksOf } from './marks.ts';
import { type Message, messageId, type NewMessage } from './model.ts';
import type { SessionRow } from './session-store.ts';

export type MessageRow = Tables['messages'];

export type Extras = Pick<Message, 'name' | 'toolCalls' | 'toolCallId' | 'usedSources'>;

const noExtras = (): Extras => ({ name: null, toolCalls: [], toolCallId: null, usedSources: [] });

const NO_EXTRAS_JSON = JSON.stringify(noExtras());

/** Returns the text under which a message's extras are stored, or nothing if it has none. */
export const extrasAsJson = (extras: Extras): string[] =>
  [JSON.stringify(extras)].filter((json) => json !== NO_EXTRAS_JSON);

export const APPENDED = 'session.appended';

export const messagesOf = ({ db, profile }: View) =>
  db.selectFrom('messages').selectAll().where('profile', '=', profile);

/**
 * Returns the time zone for a message's date. `usual` applies if neither the config nor the message's own time names a
 * zone.
 */
export const zoneOfMessage = (
  { timeZone }: Pick<View, 'timeZone'>,
  { utc_offset }: MessageRow,
  usual: TimeZone,
): TimeZone => timeZone ?? utc_offset ?? usual;

export const payloadsOf = ({ content_id, extras_id }: Pick<MessageRow, 'content_id' | 'extras_id'>): number[] =>
  extras_id === null ? [content_id] : [content_id, extras_id];

export async function readMessages(view: View, rows: readonly MessageRow[]): Promise<Message[]> {
  const textOf = await view.payloads.get(rows.flatMap(payloadsOf));
  return rows.map((row) => withTexts(row, textOf));
}

/**
 * Reads a session's rows by their numbers, in ascending order, and their texts in the same round trip. `messageOf` throws
 * for a damaged text, so call it only for the messages that are needed.
 */
export async function readNumbered(
  view: View,
  sessionId: string,
  numbers: readonly number[],
  { except }: { except?: Message['role'] } = {},
): Promise<{ rows: MessageRow[]; messageOf(row: MessageRow): Message }> {
  const conditions = [['session_id', '=', sessionId] as const, ...(except ? [['role', '!=', except] as const] : [])];
  const [rows, textOf] = await Promise.all([
    selectByValues(view, 'messages', 'number', numbers, '*', conditions),
    view.payloads.get(valuesInRows('messages', 'number', numbers, ['content_id', 'extras_id'], conditions)),
  ]);
  return { rows: rows.sort((a, b) => a.number - b.number), messageOf: (row) => withTexts(row, textOf) };
}

/** Lists the numbers from `first` to `last`. */
export const numbersBetween = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, at) => first + at);

export function withTexts(row: MessageRow, textOf: (id: number) => string): Message {
  // The row decides whether a message is erased, because its payload may live on as the text of another message.
  if (row.erased_seq !== null) return toMessage(row, ERASED, noExtras());
  const json = row.extras_id === null ? undefined : textOf(row.extras_id);
  if (json === DAMAGED) return toMessage(row, DAMAGED, noExtras());
  return toMessage(row, textOf(row.content_id), json === undefined ? noExtras() : JSON.parse(json));
}

export const toMessage = (
  { session_id, number, role, trust, created_at, erased_seq, stays }: MessageRow,
  content: string,
  extras: Extras,
): Message => ({
  id: messageId(session_id, number),
  sessionId: session_id,
  seq: number,
  role,
  content,
  ...extras,
  trust,
  createdAt: isoTime(created_at),
  localOnly: stays === 1,
  erased: erased_seq !== null,
});

/** Withholds a localOnly message's content from an agent, which may run on a remote model. */
export const shownTo = <Shown extends Message>(role: Role, message: Shown): Shown =>
  role === 'agent' && message.localOnly ? { ...message, ...noExtras(), content: '[withheld: localOnly]' } : message;

/**
 * Computes the digest of an append's rows for its ledger entry. It covers the texts through their salted commitments,
 * so it still verifies after an erasure.
 */
export function digestOf(rows: readonly MessageRow[], commitments: ReadonlyMap<number, string>): string {
  const fields = rows.map((row) => [
    row.session_id,
    row.number,
    row.role,
    row.trust,
    row.created_at,
    payloadsOf(row).map((id) => commitments.get(id)),
  ]);
  return sha256(JSON.stringify(fields));
}

export const MESSAGE_ROWS: RowCheck = async (view, { entries, after, last }) => {
  const rows = await messagesOf(view).where('seq', '>', after).where('seq', '<=', last).execute();
  const commitments = await view.payloads.commitments(rows.flatMap(payloadsOf));
  const appends = groupBy(
    rows.sort((a, b) => a.id - b.id),
    ({ seq }) => seq,
  );
  return disagreements(
    new Map(entries.filter(({ type }) => type === APPENDED).map(({ seq, details }) => [seq, details.digest])),
    new Map([...appends].map(([seq, own]) => [seq, digestOf(own, commitments)])),
  );
};

/**
 * The names of the two message indexes. Tool results have their own, so that their bulk does not distort the ranking of
 * what was said.
 */
const [SPOKEN, TOOL_RESULTS] = ['messages', 'tool-results'];

export const spokenMessages = (view: View): Collection => new Collection(view, SPOKEN);
export const toolResults = (view: View): Collection => new Collection(view, TOOL_RESULTS);

export function countMessagesAhead(profileServices: ProfileServices, given: readonly NewMessage[]): void {
  const textOf = ({ role, content }: NewMessage) => spokenText({ role, content: profileServices.redact(content).text });
  countAhead(profileServices, SPOKEN, given.filter(({ role }) => role !== 'tool').map(textOf));
  countAhead(profileServices, TOOL_RESULTS, given.filter(({ role }) => role === 'tool').map(textOf));
}

export const projectScope = (project: string | null): string => `project ${project ?? ''}`;
/** Lists the scopes that a project recalls: its own sessions, and the sessions without a project. */
export const recallScopes = ({ projects }: View, project: string | null): string[] =>
  [null, ...(project === null ? [] : projects.identitiesOf(project))].map(projectScope);
export const sessionScope = (id: string): string => `session ${id}`;

const MAX_TITLE_LENGTH = 200;

/** Checks whether a message is a reply so short that it may be a generated title. Only its prompt can tell. */
export const mayBeTitle = ({ role, content, toolCalls }: NewMessage): boolean =>
  role === 'assistant' && content.length <= MAX_TITLE_LENGTH && !toolCalls?.length;

/**
 * Indexes messages for recall. Only what a person or a model said is indexed, so that the prompts that an agent adds
 * are never recalled. `before` has the prompt of a first message that may be a title.
 */
export async function indexMessages(
  view: View,
  session: SessionRow,
  messages: readonly { row: MessageRow; message: Message; changedFiles: readonly string[] }[],
  before: readonly Message[],
): Promise<void> {
  const given = messages.map(({ message }) => message);
  const texts = spokenTexts([...before, ...given]).slice(before.length);
  const [spoken, results, marked]: [Searchable[], Searchable[], Searchable[]] = [[], [], []];
  for (const [at, { row, message, changedFiles }] of messages.entries()) {
    const text = texts[at] ?? '';
    const labels = `${message.name ?? ''}\n${dateInWords(toWallTime(row.created_at, zoneOfMessage(view, row, 0)))}`;
    const scopes = [projectScope(session.project), sessionScope(session.id)];
    if (text.trim() !== '') (row.role === 'tool' ? results : spoken).push({ owner: row.id, text, labels, scopes });
    const marks = marksOf(message, text, changedFiles, session.project);
    if (marks.length > 0) marked.push({ owner: row.id, text: '', labels: '', scopes: marks });
  }
  await spokenMessages(view).add(spoken);
  await toolResults(view).add(results);
  await markedMessages(view).add(marked);
}
