import type { Trust } from '../base/index.ts';
import type { Redactor } from '../redact/index.ts';
import { type Frame, frame, isOneLine, oneLine, quoteFrame, sectionHeading } from './markdown.ts';
import { type Part, textOf } from './packet.ts';
import type { Plan } from './resolve-task.ts';
import { SECTIONS_WITHOUT_ITEMS, TASK_SECTION } from './sections.ts';
import type { Selection } from './selection.ts';
import type { Candidate } from './source.ts';

export interface Rendering {
  /** Each part with the candidate that it shows. The task's part has none. */
  shown: { part: Part; candidate?: Candidate }[];
  text: string;
  tokens: number;
  items: number;
}

/** The one place where content becomes a packet's text, and so the one place where it must be redacted. */
export function render(selections: readonly Selection[], { task, redact, counter }: Plan, taskTrust: Trust): Rendering {
  const shown: Rendering['shown'] = [];
  for (const selection of selections) {
    const { section } = selection;
    const arranged = selection.arranged();
    for (const [index, candidate] of arranged.entries()) {
      const { kind, trust = 'external', role = 'user', tool } = candidate;
      const body = redact(candidate.text).text;
      const { prefix, suffix } = frameAmong(candidate, arranged[index - 1], arranged[index + 1], redact);
      const opening = index === 0 ? sectionHeading(section) + prefix : prefix;
      shown.push({
        candidate,
        part: { role, kind, trust, section: section.name, prefix: opening, body, suffix, ...(tool && { tool }) },
      });
    }
  }
  // Blocks are in every packet, so they do not count against a task's item limit.
  const items = shown.filter(
    ({ part }) => part.section !== 'blocks' && !SECTIONS_WITHOUT_ITEMS.has(part.section),
  ).length;
  const steps = shown.findIndex(({ part }) => part.section === 'steps');
  if (task.summary)
    shown.splice(steps < 0 ? shown.length : steps, 0, { part: taskPart(task.summary, taskTrust, steps < 0) });
  const text = textOf(shown.map(({ part }) => part));
  return { shown, text, tokens: counter.count(text), items };
}

function frameAmong(
  candidate: Candidate,
  before: Candidate | undefined,
  after: Candidate | undefined,
  redact: Redactor,
): Frame {
  const { speaker, group, language } = candidate;
  const [heading, body] = [redact(candidate.heading).text, redact(candidate.text).text];
  if (speaker === undefined) return frame(heading, language, body);
  const isAlongside = (other?: Candidate): other is Candidate => other !== undefined && other.group?.key === group?.key;
  const sharesFence = (other?: Candidate) => isAlongside(other) && isOneLine(redact(other.text).text);
  const { prefix, suffix } = quoteFrame(redact(speaker).text, body, {
    before: sharesFence(before),
    after: sharesFence(after),
  });
  return { prefix: isAlongside(before) ? prefix : `## ${oneLine(heading)}\n${prefix}`, suffix };
}

function taskPart(body: string, trust: Trust, isLast: boolean): Part {
  const { prefix, suffix } = frame('', undefined, body);
  const opening = sectionHeading(TASK_SECTION) + prefix;
  return {
    role: 'user',
    kind: 'task',
    trust,
    section: TASK_SECTION.name,
    prefix: opening,
    body,
    suffix: isLast ? suffix.slice(0, -1) : suffix,
  };
}
