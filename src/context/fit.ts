import { DocketError, formatNumber, plural, sum } from '../base/index.ts';
import type { Rendering } from './render.ts';
import type { Cost, Selection } from './selection.ts';
import type { Candidate } from './source.ts';
import type { Task } from './task.ts';

interface Choice {
  selection: Selection;
  candidate: Candidate;
  cost: Cost;
}

// Counting tokens is the costly step, so filling stops once little of the budget is left and many candidates in a row
// do not fit.
const MISSES_IN_A_ROW = 40;
const MIN_USEFUL_TOKENS = 200;
const CHARACTERS_PER_TOKEN = 4;

/**
 * Chooses the candidates that fit the budget, and returns their rendering. Estimates guide the choice, but only the
 * count of the final text decides.
 */
export function fit(selections: readonly Selection[], task: Task, render: () => Rendering): Rendering {
  for (const selection of selections) {
    for (const candidate of selection.candidates) if (candidate.required) selection.add(candidate);
  }
  const essential = render();
  assertFits(essential, task);

  const maxItems = task.maxItems ?? Number.POSITIVE_INFINITY;
  const room: Cost = { tokens: task.maxTokens - essential.tokens, items: maxItems - essential.items };
  const choices: Choice[] = [];
  // The sections with the least demand are filled first, so that their unused share goes to the others.
  const waiting = selections
    .map((selection) => ({ selection, share: selection.section.share, demand: demandOf(selection, room.tokens) }))
    .filter(({ demand }) => demand > 0)
    .sort((a, b) => a.demand / a.share - b.demand / b.share);
  for (const [index, { selection, share }] of waiting.entries()) {
    const portion = share / sum(waiting.slice(index), (other) => other.share);
    fill(selection, { tokens: room.tokens * portion, items: Math.round(room.items * portion) }, room, choices);
  }
  if (waiting.length > 1) for (const { selection } of waiting) fill(selection, { ...room }, room, choices);

  // The loop ends, because with no optional choice left the rendering holds only the required parts, which are known to
  // fit.
  for (;;) {
    const rendering = choices.length > 0 ? render() : essential;
    let excess = rendering.tokens - task.maxTokens;
    if (excess <= 0 && rendering.items <= maxItems) return rendering;
    do {
      const choice = choices.pop();
      choice?.selection.remove(choice.candidate);
      excess -= choice?.cost.tokens ?? excess;
    } while (excess > 0);
  }
}

function fill(selection: Selection, allowance: Cost, room: Cost, choices: Choice[]): void {
  let misses = 0;
  const spent = sum(choices, (choice) => (choice.selection === selection ? choice.cost.tokens : 0));
  allowance.tokens = Math.min(
    allowance.tokens,
    (selection.section.offer.maxTokens ?? Number.POSITIVE_INFINITY) - spent,
  );
  for (const candidate of selection.candidates) {
    if (selection.chosen.has(candidate) || selection.isCovered(candidate)) continue;
    const cost = selection.costOf(candidate);
    if (cost.tokens > allowance.tokens) {
      if (++misses >= MISSES_IN_A_ROW && allowance.tokens < MIN_USEFUL_TOKENS) return;
    } else if (cost.items <= allowance.items) {
      selection.add(candidate);
      choices.push({ selection, candidate, cost });
      for (const budget of [allowance, room]) {
        budget.tokens -= cost.tokens;
        budget.items -= cost.items;
      }
      misses = 0;
    }
    if (selection.section.offer.unbroken && !selection.chosen.has(candidate)) return;
  }
}

function demandOf({ candidates }: Selection, most: number): number {
  let demand = 0;
  for (const candidate of candidates) {
    if (!candidate.required) demand += 1 + candidate.text.length / CHARACTERS_PER_TOKEN;
    if (demand > most) break;
  }
  return demand;
}

function assertFits({ tokens, items, shown }: Rendering, { maxTokens, maxItems }: Task): void {
  const subject = shown.some(({ candidate }) => candidate) ? 'The task and what it must hold need' : 'The task needs';
  if (tokens > maxTokens) {
    throw new DocketError(
      'over_budget',
      `${subject} ${plural(tokens, 'token')}, and the budget is ${formatNumber(maxTokens)}${largestOf(shown)}`,
      { hint: `Raise the budget (--max-tokens ${tokens}), or ask for less.`, details: { needed: tokens, maxTokens } },
    );
  }
  if (maxItems !== null && items > maxItems) {
    throw new DocketError('over_budget', `${subject} ${plural(items, 'item')}, and the limit is ${maxItems}`, {
      hint: `Raise the limit (--max-items ${items}), or ask for less.`,
      details: { neededItems: items, maxItems },
    });
  }
}

function largestOf(shown: Rendering['shown']): string {
  if (shown.length < 2) return '';
  const largest = shown.toSorted((a, b) => b.part.body.length - a.part.body.length).slice(0, 3);
  return `. The largest: ${largest.map(({ part, candidate }) => candidate?.heading || part.kind).join(', ')}`;
}
