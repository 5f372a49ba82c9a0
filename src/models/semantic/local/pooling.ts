import * as z from 'zod';

/** Reduces the token vectors to one vector. `rows` leaves out the first `skipped` tokens of the text. */
type Pool = (rows: Float32Array[], skipped: number) => Float32Array;

const MODES = ['cls', 'max', 'mean', 'mean_sqrt_len_tokens', 'weightedmean', 'lasttoken'] as const;
export type PoolingMode = (typeof MODES)[number];

const POOLS: Record<PoolingMode, Pool> = {
  cls: (rows) => rows[0] ?? new Float32Array(),
  max: (rows) => rows.reduce((max, row) => max.map((value, at) => Math.max(value, row[at] ?? 0))),
  mean: (rows) => weightedSum(rows, () => 1 / rows.length),
  mean_sqrt_len_tokens: (rows) => weightedSum(rows, () => 1 / Math.sqrt(rows.length)),
  weightedmean(rows, skipped) {
    const sumOfPositions = (rows.length * (2 * skipped + rows.length + 1)) / 2;
    return weightedSum(rows, (index) => (skipped + index + 1) / sumOfPositions);
  },
  lasttoken: (rows) => rows.at(-1) ?? new Float32Array(),
};

/** Before version 6, sentence-transformers saved a flag for each mode in place of `pooling_mode`. */
const FLAGS: Record<PoolingMode, string> = {
  cls: 'pooling_mode_cls_token',
  max: 'pooling_mode_max_tokens',
  mean: 'pooling_mode_mean_tokens',
  mean_sqrt_len_tokens: 'pooling_mode_mean_sqrt_len_tokens',
  weightedmean: 'pooling_mode_weightedmean_tokens',
  lasttoken: 'pooling_mode_lasttoken',
};

export interface Pooling {
  /** The vectors of several modes are concatenated in this order. */
  modes: PoolingMode[];
  /** Whether the tokens of the prompt are pooled along with those of the text. */
  includePrompt: boolean;
}

/** Reads the config.json of a Pooling module, which has either `pooling_mode` or the older flags. */
export const poolingSchema = z
  .looseObject({
    pooling_mode: z.union([z.string(), z.array(z.string())]).nullish(),
    include_prompt: z.boolean().default(true),
  })
  .transform((config, context): Pooling => {
    const flagged = Object.keys(config).filter((key) => key.startsWith('pooling_mode_') && config[key] === true);
    const names = config.pooling_mode ? [config.pooling_mode].flat() : flagged;
    const modes = names.flatMap((name) => {
      const mode = MODES.find((known) => known === name.toLowerCase() || FLAGS[known] === name);
      if (!mode) context.addIssue({ code: 'custom', message: `Docket has no pooling mode "${name}"` });
      return mode ?? [];
    });
    if (!config.pooling_mode) modes.sort((a, b) => MODES.indexOf(a) - MODES.indexOf(b));
    return { modes: modes.length > 0 ? modes : ['mean'], includePrompt: config.include_prompt };
  });

/** Pools the vectors of a text's tokens, of which the first `promptTokens` belong to the prompt. */
export function pool({ modes, includePrompt }: Pooling, rows: Float32Array[], promptTokens: number): Float32Array {
  const skipped = includePrompt ? 0 : Math.min(promptTokens, rows.length - 1);
  return Float32Array.from(modes.flatMap((mode) => [...POOLS[mode](rows.slice(skipped), skipped)]));
}

function weightedSum(rows: Float32Array[], weightOf: (index: number) => number): Float32Array {
  const total = new Float64Array(rows[0]?.length ?? 0);
  rows.forEach((row, index) => {
    const weight = weightOf(index);
    for (let at = 0; at < total.length; at++) total[at] = (total[at] ?? 0) + weight * (row[at] ?? 0);
  });
  return new Float32Array(total);
}
