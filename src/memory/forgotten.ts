/** This file finds what the user has asked an agent to forget, which recall must skip. */

import { oncePerRead, type View } from '../ledger/index.ts';
import { messageRowsAfter, ownWords } from '../sessions/index.ts';
import { selectByValues } from '../store/index.ts';

const FORGET = /\b(?:forget|stop remembering|(?:don't|do not) (?:remember|keep|store)|unlearn)\b/i;
const REMOVE_FROM_MEMORY =
  /\b(?:delete|erase|remove|wipe|drop|clear)\b.*\b(?:memory|memories|records?|you (?:know|have|remember)|i (?:told|said|mentioned)|everything about|any mention|all mentions?)\b/i;
const NOT_A_REQUEST =
  /\b(?:not|never|i|we|to|always|often|might|will|won't|didn't|don't|did you|why)(?: \w+ly| ever)? forget\b(?<!you to forget)/i;
/** The most messages after a request to forget that can still belong to the same turn. */
const REST_OF_TURN = 8;

/** Returns the clauses of a user's own words that ask for something to be forgotten. */
export const requestsToForget = (text: string): string[] =>
  text
    .split(
      /(?<=[.!?])\s+|\n|[;—–]| - |, (?!please\b)| (?:and (?:then|just|now)|but|just(?! (?:said|told|mentioned|wrote))) /,
    )
    .filter((one) => (FORGET.test(one) && !NOT_A_REQUEST.test(one)) || REMOVE_FROM_MEMORY.test(one));

/** Reads the requests to forget that are in force, and the ids of the remaining messages of each request's turn. */
export const readRequestsToForget = oncePerRead(async (view) => {
  const requests = await liveRequests(view);
  const inTheirTurns = await Promise.all(requests.map(({ from_seq }) => restOfTurn(view, from_seq ?? 0)));
  return { targets: new Set(requests.map(({ target }) => target)), inTheirTurns: inTheirTurns.flat() };
});

/** Returns those of the ids, of messages or of superseded items, that a request to forget hides. */
export async function hiddenAmong(view: View, ids: readonly string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const { targets, inTheirTurns } = await readRequestsToForget(view);
  if (targets.size === 0) return new Set();
  const links = await selectByValues(view, 'memory_sources', 'source', ids, 'source, target');
  return new Set([...links.filter(({ target }) => targets.has(target)).map(({ source }) => source), ...inTheirTurns]);
}

const liveRequests = oncePerRead(async (view) => {
  const rows = await selectByValues(view, 'memory_revisions', 'standing', ['forgets'], 'id, target, from_seq, live');
  return rows.filter(({ live }) => live !== null);
});

export const stateOfForgetting = async (view: View): Promise<string> =>
  (await liveRequests(view))
    .map(({ id }) => id)
    .sort((a, b) => a - b)
    .join();

/**
 * Returns the ids of the later messages in the turn of a request to forget. They are hidden too, because the confirming
 * reply names the subject again and is stored only after the request was carried out.
 */
async function restOfTurn(view: View, seq: number): Promise<string[]> {
  const rows = await messageRowsAfter(view, seq, REST_OF_TURN);
  const textOf = await view.payloads.get(rows.filter(({ role }) => role === 'user').map((row) => row.content_id));
  const ids: string[] = [];
  for (const row of rows) {
    const isNextTurn =
      row.role === 'user' &&
      (row.erased_seq !== null || requestsToForget(ownWords(textOf(row.content_id))).length === 0);
    if (isNextTurn) break;
    ids.push(`${row.session_id}:${row.number}`);
  }
  return ids;
}
