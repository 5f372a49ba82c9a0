import { sum, type TokenCounter, type Trust } from '../base/index.ts';
import type { Frame } from './format.ts';
import { formatOf } from './formats.ts';
import type { Part } from './packet.ts';
import type { TaskPlan } from './resolve-task.ts';
import { SECTIONS_WITHOUT_ITEMS, TASK_SECTION } from './sections.ts';
import type { Selection } from './selection.ts';
import type { Candidate } from './source.ts';

interface Placed {
  part: Part;
  candidate?: Candidate | undefined;
}

export interface Rendering {
  /** Each part with its tokens and the candidate that it shows. The task's part has no candidate. */
  shown: (Placed & { tokens: number })[];
  text: string;
  tokens: number;
  items: number;
}

/** Renders the chosen candidates as parts and text. All their content comes from `Selection.redacted`. */
export function render(selections: readonly Selection[], { task, counter }: TaskPlan, taskTrust: Trust): Rendering {
  const format = formatOf(task);
  const shown: Placed[] = selections.flatMap((selection) => {
    const { section } = selection;
    const arranged = selection.arranged().map((candidate) => ({ candidate, framed: selection.redacted(candidate) }));
    const entries = arranged.map(({ candidate, framed }, index) => {
      const { kind, trust = 'external', role = 'user', tool, replay } = candidate;
      const { prefix, suffix } = format.item(framed, arranged[index - 1]?.framed, arranged[index + 1]?.framed);
      const body = format.encode(framed.text);
      const part: Part = { role, kind, trust, section: section.name, prefix, body, suffix };
      if (tool) part.tool = tool;
      if (replay) part.replay = replay;
      return { candidate, part };
    });
    enclose(entries, format.section(section));
    return entries;
  });
  // Blocks are in every packet, so they do not count against a task's item limit.
  const items = shown.filter(
    ({ part }) => part.section !== 'blocks' && !SECTIONS_WITHOUT_ITEMS.has(part.section),
  ).length;
  const stepsAt = () => shown.findIndex(({ part }) => part.section === 'steps');
  const isShown = (name: string) => shown.some(({ part }) => part.section === name);
  const today = selections.find(({ section }) => section.offer.today && isShown(section.name))?.section.offer.today;
  // The date comes right before the task, so that a new day does not invalidate the prefix that a provider has cached.
  if (today) {
    const part: Part = {
      role: 'user',
      kind: 'date',
      trust: 'owner',
      section: TASK_SECTION.name,
      ...format.today,
      body: today,
    };
    shown.splice(stepsAt() < 0 ? shown.length : stepsAt(), 0, { part });
  }
  if (task.summary) {
    const steps = stepsAt();
    const { prefix, suffix } = format.task(task.summary, steps < 0);
    const body = format.encode(task.summary);
    const part: Part = {
      role: 'user',
      kind: 'task',
      trust: taskTrust,
      section: TASK_SECTION.name,
      prefix,
      body,
      suffix,
    };
    shown.splice(steps < 0 ? shown.length : steps, 0, { part });
  }
  enclose(shown, format.packet);
  const counted = shown.map(({ part, candidate }) => ({ part, candidate, tokens: tokensOf(part, counter) }));
  const texts = shown.map(({ part }) => part.prefix + part.body + part.suffix);
  const text = texts.join('');
  // The whole text is counted only if a token could span two parts. Otherwise the parts' counts add up exactly.
  const isAdditive = texts.every((after, at) => at === 0 || counter.isBoundary?.(texts[at - 1] ?? '', after));
  return {
    shown: counted,
    text,
    tokens: isAdditive ? sum(counted, ({ tokens }) => tokens) : counter.count(text),
    items,
  };
}

/**
 * Counts a part's tokens. The frame and the body are counted separately if no token can span them, because fitting has
 * already cached those counts.
 */
function tokensOf({ prefix, body, suffix }: Part, { count, isBoundary }: TokenCounter): number {
  const [lines, closing] = [`${body}\n`, suffix.slice(1)];
  const isSeparable = suffix.startsWith('\n') && isBoundary?.(prefix, body) && isBoundary(lines, closing);
  return isSeparable ? count(prefix) + count(lines) + count(closing) : count(prefix + body + suffix);
}

/** Puts a frame around a run of parts, by adding it to the first and the last. */
function enclose(entries: readonly { part: Part }[], { prefix, suffix }: Frame): void {
  const [first, last] = [entries[0], entries.at(-1)];
  if (first) first.part.prefix = prefix + first.part.prefix;
  if (last) last.part.suffix += suffix;
}
