import { type Config, DocketError, formatNumber, o200k, sum, type TokenCounter } from '../base/index.ts';
import { NO_BUDGET, type TaskFields } from './task.ts';
import { resolveTaskType } from './task-types.ts';

/** Up to this many characters, a task is counted exactly even if it will be refused. */
const ALWAYS_COUNTED = 1024 * 1024;
const SLICE = 32 * 1024;
/**
 * Counting in slices gives slightly too many tokens, and masking can shorten a text. So a task is refused early only if
 * it exceeds its budget by this factor.
 */
const CLEAR_EXCESS = 2;

/** Refuses a task whose own text is far over its budget. It reads only as much of the text as it needs to be sure. */
export function assertNotOversized(
  { summary = '', instructions = '', inputs = [], tools = [] }: TaskFields,
  maxTokens: number,
  counter: TokenCounter,
): void {
  const texts = [
    summary.trim(),
    instructions.trim(),
    ...inputs.map(({ text }) => text),
    ...tools.map((tool) => JSON.stringify(tool)),
  ];
  const length = sum(texts, (text) => text.length);
  if (length <= Math.max(ALWAYS_COUNTED, maxTokens)) return;
  let [read, tokens] = [0, 0];
  for (const text of texts) {
    for (let at = 0; at < text.length; at += SLICE) {
      const slice = text.slice(at, at + SLICE);
      [read, tokens] = [read + slice.length, tokens + counter.count(slice)];
      if (tokens <= maxTokens * CLEAR_EXCESS) continue;
      const needed = Math.ceil((tokens / read) * length);
      throw new DocketError(
        'over_budget',
        `The task needs about ${formatNumber(needed)} tokens, and the budget is ${formatNumber(maxTokens)}`,
        { hint: 'Raise the budget (--max-tokens), or ask for less.', details: { needed, maxTokens, estimated: true } },
      );
    }
  }
}

/**
 * Refuses a huge summary before its task is planned, for a caller that would otherwise mask and store it first. A
 * project or a model may lower the budget further, which planning checks later.
 */
export function assertSummaryMayFit(task: TaskFields, config: Config): void {
  const { summary = '', taskType = 'general', all } = task;
  if (summary.length <= ALWAYS_COUNTED) return;
  const { maxTokens } = resolveTaskType(taskType, config, undefined, all ? NO_BUDGET : undefined);
  assertNotOversized({ summary }, task.maxTokens ?? maxTokens, o200k);
}
