import { DocketError } from '../errors.ts';
import { MODEL_APIS } from '../model-apis/table.ts';
import type { ModelObjectConfig } from './model-objects.ts';
import type { ModelConfig } from './model-schemas.ts';
import type { Config } from './schema.ts';

export const MODEL_ROLES = [
  'default',
  'coder',
  'reviewer',
  'judge',
  'planner',
  'tutor',
  'docstring_writer',
  'test_writer',
  'summarizer',
];

/** A configured server or a model object, with its defaults filled in. Only a server has `api` and `baseUrl`. */
export type Model = (ModelConfig | ModelObjectConfig) & {
  name: string;
  remote: boolean;
  /** Where text is sent, for records and messages: a server's host, or the provider of a model object. */
  host: string;
  maxOutputTokens: number;
  /** The tokens that the context window leaves for a packet. */
  maxInputTokens: number;
};

type Destination = Pick<ModelConfig, 'remote' | 'model'> & { baseUrl?: string | undefined };

const DEFAULT_REPLY_TOKENS = 4096;
const MAX_REPLY_SHARE = 0.25;

export const isLoopback = (hostname: string): boolean => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(hostname);

/**
 * Whether a model is named `…-cloud` or `…:cloud`. Ollama forwards those to its own servers, even from a loopback
 * address.
 */
export const isCloudModel = (modelName: string): boolean => /[-:]cloud(:latest)?$/i.test(modelName.trim());

/** Whether text that is sent to this model or embeddings endpoint leaves the machine. An explicit `remote` wins. */
export const isRemoteEndpoint = ({ remote, baseUrl, model }: Destination): boolean =>
  remote ?? (baseUrl === undefined || !isLoopback(new URL(baseUrl).hostname) || isCloudModel(model));

/** Explains why a remote model counts as remote, where its address does not show it. */
export function whyRemote({ baseUrl, model }: Destination): string | undefined {
  if (baseUrl === undefined) return 'a model object counts as remote unless it is passed in with remote: false';
  const isRelayed = isLoopback(new URL(baseUrl).hostname) && isCloudModel(model);
  return isRelayed ? `Ollama runs ${model} in its cloud` : undefined;
}

/**
 * Returns the tokenizer for a model whose config names none. Among model objects, only OpenAI's are counted exactly.
 */
export function fallbackTokenizerOf(model: Model): string {
  if (model.api) return MODEL_APIS[model.api].tokenizer;
  return /^(openai|azure)\./.test(model.object.provider) ? MODEL_APIS.openai.tokenizer : 'estimate';
}

/**
 * Finds the model for a role or a model's name. A role without a model uses the role `default`, or else the only model.
 */
export function resolveModel(given: string, { models, roles }: Config): Model {
  const [byName, byRole] = [new Map(Object.entries(models)), new Map(Object.entries(roles))];
  const names = [...byName.keys()];
  const fallback = byRole.get('default') ?? (names.length === 1 ? names[0] : undefined);
  const name = byRole.get(given) ?? (byName.has(given) || !MODEL_ROLES.includes(given) ? given : fallback);
  const model = byName.get(name ?? '');
  if (name !== undefined && model) return describeModel(name, model);
  if (name !== undefined) {
    const hint =
      names.length > 0 ? `Use one of ${[...names, ...MODEL_ROLES].join(', ')}.` : 'Run `docket init` to add it.';
    throw new DocketError('invalid_input', `Unknown model "${given}"`, { hint });
  }
  throw names.length > 0
    ? new DocketError('invalid_input', `No model has the role ${given}`, {
        hint: `Add this to config.yaml: roles: { default: ${names[0]} }`,
      })
    : noModelError();
}

export const noModelError = (): DocketError =>
  new DocketError('invalid_input', 'This needs a model, and none is configured', {
    hint: 'Run `docket init`. It asks for the address of an OpenAI-compatible server (Ollama, llama.cpp, vLLM) or of Anthropic, and writes config.yaml.',
  });

function describeModel(name: string, model: ModelConfig | ModelObjectConfig): Model {
  const { contextWindow = Number.POSITIVE_INFINITY } = model;
  const maxOutputTokens =
    model.maxOutputTokens ?? Math.min(DEFAULT_REPLY_TOKENS, Math.ceil(contextWindow * MAX_REPLY_SHARE));
  return {
    ...model,
    name,
    remote: isRemoteEndpoint(model),
    host: model.api ? new URL(model.baseUrl).host : model.object.provider,
    maxOutputTokens,
    maxInputTokens: Math.max(1, contextWindow - maxOutputTokens),
  };
}
