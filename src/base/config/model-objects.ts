import * as z from 'zod';
import { isRecord } from '../collections.ts';
import { nameSchema } from '../ids.ts';
import { validate } from '../validate.ts';
import { modelSchema } from './model-schemas.ts';

/**
 * A language model from any provider of AI SDK 6 (specification v3) or 7 (v4). The type names only what both versions
 * share, so that it does not depend on the one that is installed.
 */
export interface ModelObject {
  readonly specificationVersion: 'v3' | 'v4';
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
  doStream(options: never): PromiseLike<unknown>;
}

const settingsSchema = modelSchema.omit({ api: true, baseUrl: true, apiKeyEnv: true, model: true });
type Settings = z.infer<typeof settingsSchema>;

/** A model object alone, or with the settings of a model in config.yaml. `remote` is true unless it is set. */
export type ModelObjectInput = ModelObject | (Settings & { model: ModelObject });

/** A model object in the form that `Config` holds. Docket does not know its API, its address or its key. */
export interface ModelObjectConfig extends Settings {
  object: ModelObject;
  /** The object's `modelId`. */
  model: string;
  api?: undefined;
  baseUrl?: undefined;
  apiKeyEnv?: undefined;
}

const hasMethods = (value: unknown): boolean =>
  isRecord(value) && typeof value.doGenerate === 'function' && typeof value.doStream === 'function';

const objectSchema = z
  .custom<ModelObject>(hasMethods, {
    error: 'must be a language model of the AI SDK, such as google("gemini-2.5-pro"), and not a name or a provider',
    abort: true,
  })
  .refine(
    ({ specificationVersion }) => specificationVersion === 'v3' || specificationVersion === 'v4',
    'must come from a provider for AI SDK 6 or 7 (specification v3 or v4)',
  )
  .refine(
    ({ provider, modelId }) => typeof provider === 'string' && typeof modelId === 'string',
    'must have a provider and a modelId',
  );

const inputSchema = z.object({
  models: z.record(
    nameSchema,
    z.preprocess(
      (entry) => (isRecord(entry) && !hasMethods(entry) ? entry : { model: entry }),
      settingsSchema.extend({ model: objectSchema }),
    ),
  ),
});

/**
 * Whether an entry of `models` is a model object, with or without settings. In a server's config, `model` is a name.
 */
export const isModelObjectInput = (entry: unknown): boolean =>
  isRecord(entry) && ('specificationVersion' in entry || entry.model instanceof Object);

/** Validates the model objects that a program passed in, and converts them to entries of `Config.models`. */
export function readModelObjects(models: Record<string, unknown>): Record<string, ModelObjectConfig> {
  const entries = Object.entries(validate(inputSchema, { models }, { what: 'options' }).models);
  return Object.fromEntries(
    entries.map(([name, { model, ...settings }]) => [name, { ...settings, object: model, model: model.modelId }]),
  );
}
