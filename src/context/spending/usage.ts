import * as z from 'zod';

export const usageSchema = z
  .object({
    inputTokens: z.int().nullable(),
    outputTokens: z.int().nullable(),
    totalTokens: z.int().nullable(),
    cachedTokens: z.int().optional().describe("The input tokens that were read from the provider's cache, if any"),
    cacheWriteTokens: z.int().optional().describe('The input tokens that were written to that cache, if any'),
    reasoningTokens: z.int().optional().describe('The output tokens that went into reasoning, if any'),
  })
  .describe('The token counts that the server reported. A count is null if it reported none');
export type Usage = z.infer<typeof usageSchema>;

/** The counts in a server's reply. `input` includes the cached tokens, and `output` includes the reasoning. */
export interface ReportedUsage {
  input?: unknown;
  output?: unknown;
  cached?: unknown;
  cacheWrite?: unknown;
  reasoning?: unknown;
}

export const MAX_COUNT = 2 ** 31 - 1;

const countOf = (value: unknown): number | null =>
  typeof value === 'number' && value >= 0 && value <= MAX_COUNT ? Math.round(value) : null;

/**
 * Cleans up a server's token counts. Anything that is not a valid count is ignored, and no part may be larger than its
 * total.
 */
export function usageOf({ input, output, cached, cacheWrite, reasoning }: ReportedUsage): Usage {
  const [inputTokens, outputTokens] = [countOf(input), countOf(output)];
  const cachedTokens = Math.min(countOf(cached) ?? 0, inputTokens ?? 0);
  const cacheWriteTokens = Math.min(countOf(cacheWrite) ?? 0, (inputTokens ?? 0) - cachedTokens);
  const reasoningTokens = Math.min(countOf(reasoning) ?? 0, outputTokens ?? 0);
  return {
    inputTokens,
    outputTokens,
    totalTokens: inputTokens === null || outputTokens === null ? null : inputTokens + outputTokens,
    ...(cachedTokens > 0 && { cachedTokens }),
    ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
    ...(reasoningTokens > 0 && { reasoningTokens }),
  };
}

/** Reads the usage that an AI SDK model reports, which has the same shape in versions 6 and 7. */
export function reportedBySdk(usage: unknown): ReportedUsage {
  const { inputTokens, outputTokens } = Object(usage);
  const [{ total: input, cacheRead: cached, cacheWrite }, { total: output, reasoning }] = [
    Object(inputTokens),
    Object(outputTokens),
  ];
  return { input, output, cached, cacheWrite, reasoning };
}
