// Finds the sentences of a conversation that make a decision, set a rule or leave something open. It matches their
// wording, and uses no model.
import { isRecord, tryParseJson } from '../base/index.ts';
import type { MessageToolCall } from './model.ts';

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|').replaceAll("'", "['’]"), 'i');

const DECIDES = anyOf(
  String.raw`^(?:final )?decision\b[^:]{0,20}:|^(?:decided|agreed)\b|\b(?:the|our|my) decision (?:is|was)\b`,
  String.raw`\b(?:we|i)(?:'ve| have| had)? (?:\w+ly )?(?:decided|agreed|chose|chosen|settled on|opted|went with)\b`,
  String.raw`\b(?:we|i)(?:'re|'m| are| am) (?:going with|sticking with|switching to)\b`,
  String.raw`\b(?:let's|we'll|we will|we should) (?:always |never |not |only |just )?(?:go with|stick|use|switch|keep|drop|adopt|store|retry|cap|limit|pin)\b`,
  String.raw`\bi(?:'ll| will) (?:go|stick) with\b|\bfrom now on\b|\bgoing forward\b`,
  String.raw`\b(?:we|i)(?:'ve| have)? (?:switched|migrated|replaced|swapped|moved|picked|kept|dropped|used)\b.{1,160}\b(?:because|instead of|rather than|in favou?r of)\b`,
  String.raw`\b(?:we|i)(?:'ve| have)? (?:switched|migrated)\b.{0,80}\bfrom\b.{1,80}\bto\b`,
);
/** Matches sentences that sound like decisions but only announce the next step, such as "Let's use grep to find it". */
const TAKES_STEP = anyOf(
  String.raw`\b(?:let's|i'll|we'll|i) used? (?:\S+ ){1,5}to (?:find|search|look|check|see|inspect|list|read|locate|verify|confirm|explore|examine|view)\b`,
  String.raw`\blet's (?:keep (?:going|looking|digging|reading|searching)\b|retry(?: (?:it|that|this|the \w+))?\W*$)`,
  String.raw`\bswitch(?:ed)? (?:\S+ ){1,6}(?:branch|directory|folder)\b`,
);
/** Matches wording that counts as a decision only when it comes from the user. */
const USER_DECIDES = anyOf(
  String.raw`^(?:(?:ok(?:ay)?|yes|no|good|great|please|and|but|actually)[,.]? )*(?:always|never(?! mind)|go with|stick (?:with|to)|(?:don't|do not) (?:ever|use)|remember(?: that|:)|we use)\b`,
  String.raw`\b(?:use|prefer|keep)\b.{1,80}(?:\binstead\b|\brather than\b|, not\b)`,
);
const UNDECIDED = anyOf(
  String.raw`\?\W*$|^(?:if|whether|once|when|before|maybe|perhaps)\b|\b(?:not|n't) (?:yet )?(?:been )?decided\b`,
);

const SETS_RULE = anyOf(
  String.raw`^(?:(?:ok(?:ay)?|yes|no|please|and|but|also|actually|remember)[,.:]? )*(?:we |you (?:must|should) )?(?:always (?!\w+(?:ed|ing)\b)|never (?!mind|been|seen|\w+ed\b)|(?:don't|do not) (?:ever|use)\b|stop using\b)`,
  String.raw`\bfrom now on\b|\bgoing forward\b|^in (?:the )?future,|^whenever (?:i ask|you)\b`,
);
const APPLIES_ONCE = /\b(?:for (?:now|this|that)|this time|right now|today|here|yet)\b/i;

const LEAVES_OPEN = anyOf(
  String.raw`^(?:todo|to do|next(?: steps?| up)?|remaining|(?:still |left )?open(?: questions?| items?)?|follow-?ups?)\s*:\s*\S|^\[ \]`,
  String.raw`\bstill (?:needs?|ha(?:ve|s) to|to do|open|fail\w*|missing|pending)\b|\b(?:not|n't) (?:\w+ ){0,4}yet\b|\bleft (?:to do|open|for later)\b`,
  String.raw`\bremains? (?:to be|open)\b|\bthe next step is\b|\bnext time\b|\btomorrow\b|\bblocked (?:on|by)\b|\bi (?:could not|couldn't|was unable to)\b`,
);

/** Every item of a list under one of these headings counts as a decision or an open point. */
const HEADINGS = {
  decided: /^(?:key |design )?decisions?(?: made)?:?$/i,
  open: /^(?:todos?|to do|next steps?|remaining(?: work)?|(?:still |left )?open(?: questions| items)?|follow-?ups?|what['’]s left):?$/i,
};

const LIST_MARK = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const MAX_SCANNED_LENGTH = 20_000;
const MIN_SENTENCE_LENGTH = 12;

function sentencesWhere(text: string, heading: RegExp, matches: (sentence: string) => boolean): string[] {
  const found: string[] = [];
  let [isInCode, isUnderHeading] = [false, false];
  for (const raw of text.slice(0, MAX_SCANNED_LENGTH).split('\n')) {
    if (/^\s*```/.test(raw)) isInCode = !isInCode;
    const line = raw
      .replace(LIST_MARK, '')
      .replace(/^#+ |\*\*/g, '')
      .trim();
    if (isInCode || line === '' || /^(>|```)/.test(line)) continue;
    const isItem = LIST_MARK.test(raw);
    if (!isItem) isUnderHeading = heading.test(line);
    if (!isUnderHeading)
      found.push(
        ...line.split(/(?<=[.!?])\s+(?=\p{Lu})/u).filter((one) => one.length >= MIN_SENTENCE_LENGTH && matches(one)),
      );
    else if (isItem) found.push(line);
  }
  return found;
}

export const decisionsIn = (role: string, text: string): string[] =>
  sentencesWhere(
    text,
    HEADINGS.decided,
    (sentence) =>
      (DECIDES.test(sentence) || (role === 'user' && USER_DECIDES.test(sentence))) &&
      !UNDECIDED.test(sentence) &&
      !TAKES_STEP.test(sentence),
  );

/**
 * A pattern that matches nothing. No heading turns a list into rules, because a user's list is usually the steps of one
 * task.
 */
const NO_HEADING = /(?!)/;

/** Returns the sentences of a user's message that set a rule for later sessions too. */
export const rulesIn = (text: string): string[] =>
  sentencesWhere(text, NO_HEADING, (one) => SETS_RULE.test(one) && !APPLIES_ONCE.test(one) && !UNDECIDED.test(one));

export const openPointsIn = (text: string): string[] =>
  sentencesWhere(text, HEADINGS.open, (sentence) => LEAVES_OPEN.test(sentence));

/** Checks whether a tool call sets an agent's task list, as TodoWrite, update_plan and write_todos do. */
export const setsPlan = ({ name }: Pick<MessageToolCall, 'name'>): boolean =>
  /^(todo_?write|write_todos|update_plan)$/i.test(name);

/** Returns the steps in an agent's task list that are neither completed nor cancelled. */
export function unfinishedSteps(call: MessageToolCall): string[] {
  const input = tryParseJson(call.arguments);
  const steps: unknown = isRecord(input) ? (input.todos ?? input.plan) : undefined;
  return (Array.isArray(steps) ? steps : []).filter(isRecord).flatMap(({ status, content, step, description }) => {
    const text = content ?? step ?? description;
    return typeof text === 'string' && !/completed|cancelled/i.test(String(status)) ? text : [];
  });
}
