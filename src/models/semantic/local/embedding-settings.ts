import * as z from 'zod';
import { type Layer, loadLayer, NORMALIZE } from './layers.ts';
import { FILES, type ModelFolder, modulesSchema } from './model-folder.ts';
import { type Pooling, poolingSchema } from './pooling.ts';

/** The text that an embedder expects before a query and before a passage. */
export interface Prefixes {
  query: string;
  passage: string;
}

/** How a model's publisher turns a text into a vector, apart from the transformer itself. */
export interface EmbeddingSettings {
  /** The publisher's prompts, if there are any. */
  prefixes: Prefixes | undefined;
  lowerCase: boolean;
  /** The most tokens that the model reads, including its special tokens. */
  maxTokens: number;
  /** Whether a text that is too long loses its start instead of its end. */
  truncatesLeft: boolean;
  pooling: Pooling;
  layers: Layer[];
  /** The number of leading dimensions to keep, if not all. */
  dimensions: number | undefined;
}

const UNSUPPORTED = 'is not supported';
const unset = z.null(UNSUPPORTED).optional();

const inputSettingsSchema = z.object({
  max_seq_length: z.int().positive().nullish(),
  do_lower_case: z.boolean().nullish(),
  // The remaining settings change the model's input or output in ways that Docket does not reproduce.
  transformer_task: z.literal('feature-extraction', 'must be feature-extraction').optional(),
  modality_config: z
    .object({
      text: z.object({ method_output_name: z.literal('last_hidden_state', 'must be last_hidden_state') }),
      message: z.null('chat templates are not supported').optional(),
    })
    .nullish(),
  processing_kwargs: z.record(z.string(), z.never(UNSUPPORTED)).nullish(),
  query_length: unset,
  document_length: unset,
  query_expansion: unset,
});

const modelSettingsSchema = z.object({
  prompts: z.record(z.string(), z.string().nullable()).nullish(),
  default_prompt_name: z.string().nullish(),
  truncate_dim: z.int().positive().nullish(),
});

// Reads a length limit. Any value but a positive number means no limit, which publishers write as -1, as null or as a
// huge number.
const lengthLimitSchema = z.number().positive().catch(Number.POSITIVE_INFINITY);
const configSchema = z.object({
  max_position_embeddings: lengthLimitSchema,
  architectures: z.array(z.string()).catch([]),
  is_causal: z.boolean().catch(true),
});
const tokenizerConfigSchema = z.object({ model_max_length: lengthLimitSchema, truncation_side: z.string().catch('') });

/** Reads the files that sentence-transformers saves beside a transformer. Throws if Docket cannot do what they ask. */
export function readEmbeddingSettings(folder: ModelFolder): EmbeddingSettings {
  const config = folder.json(FILES.config, configSchema);
  const tokenizer = folder.optionalJson(FILES.tokenizerConfig, tokenizerConfigSchema);
  const input = folder.optionalJson(FILES.inputSettings, inputSettingsSchema);
  const isCausal = config.is_causal && config.architectures[0]?.endsWith('ForCausalLM') === true;
  return {
    prefixes: readPrefixes(folder),
    lowerCase: input.do_lower_case ?? false,
    maxTokens: Math.min(input.max_seq_length ?? tokenizer.model_max_length, config.max_position_embeddings),
    truncatesLeft: tokenizer.truncation_side === 'left',
    ...(folder.has(FILES.modules) ? readModules(folder) : { pooling: defaultPooling(folder, isCausal), layers: [] }),
    dimensions: folder.optionalJson(FILES.modelSettings, modelSettingsSchema).truncate_dim ?? undefined,
  };
}

/** Returns the prompt that a model uses when no other is asked for, or an empty string. */
export function readDefaultPrompt(folder: ModelFolder): string {
  const { prompts, default_prompt_name: name } = folder.optionalJson(FILES.modelSettings, modelSettingsSchema);
  return (name && prompts?.[name]) || '';
}

/**
 * Reads the publisher's prompts. An empty prompt counts as unset, because sentence-transformers saves empty ones for a
 * model that has none.
 */
function readPrefixes(folder: ModelFolder): Prefixes | undefined {
  const { prompts } = folder.optionalJson(FILES.modelSettings, modelSettingsSchema);
  const query = prompts?.query || '';
  const passage = prompts?.document || prompts?.passage || prompts?.corpus || '';
  if (query || passage) return { query, passage };
  const prompt = readDefaultPrompt(folder);
  return prompt ? { query: prompt, passage: prompt } : undefined;
}

/**
 * Returns the pooling for a model without modules.json. A causal language model defaults to its last token, the only
 * one that has seen the whole text.
 */
const defaultPooling = (folder: ModelFolder, isCausal: boolean): Pooling =>
  folder.has(FILES.pooling)
    ? folder.json(FILES.pooling, poolingSchema)
    : { modes: [isCausal ? 'lasttoken' : 'mean'], includePrompt: true };

function readModules(folder: ModelFolder): Pick<EmbeddingSettings, 'pooling' | 'layers'> {
  const modules = folder
    .json(FILES.modules, modulesSchema)
    // The package path is dropped, because the library's classes have moved between packages. A class from elsewhere
    // keeps its full name and is refused.
    .map(({ type, path }) => ({ kind: type.replace(/^sentence_transformers\.(\w+\.)*/, ''), path }))
    // Dropout modules are skipped, because they do nothing outside training.
    .filter(({ kind }) => kind !== 'Dropout');
  const [transformer, pooling, ...rest] = modules;
  if (transformer?.kind !== 'Transformer' || transformer.path !== '' || pooling?.kind !== 'Pooling') {
    const found = modules.map(({ kind }) => kind).join(', ') || 'nothing';
    throw new Error(`${FILES.modules} lists ${found}, and must start with a Transformer in the top folder and Pooling`);
  }
  const layers = rest.map(({ kind, path }) => {
    const layer = loadLayer(folder, kind, path);
    if (!layer) throw new Error(`${FILES.modules} lists the module ${kind}, which Docket cannot compute`);
    return layer;
  });
  // Final Normalize layers are dropped, because Docket normalises every vector at the end anyway.
  while (layers.at(-1)?.id === NORMALIZE) layers.pop();
  return { pooling: folder.json(`${pooling.path}/${FILES.config}`, poolingSchema), layers };
}
