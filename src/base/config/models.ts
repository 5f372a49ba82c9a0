import { DocketError } from '../errors.ts';
import type { Config, ModelConfig } from './schema.ts';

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

export interface Model extends ModelConfig {
  name: string;
  remote: boolean;
  maxOutputTokens: number;
  /** What the context window leaves for a packet. */
  maxInputTokens: number;
}

const USUAL_REPLY_TOKENS = 4096;
const LARGEST_REPLY_SHARE = 0.25;

export const isLoopback = (hostname: string): boolean => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(hostname);

/** Ollama passes a model named `…-cloud` or `…:cloud` on to its own servers, although its address is loopback. */
export const isCloudModel = (modelName: string): boolean => /[-:]cloud(:latest)?$/i.test(modelName.trim());

/** Whether text that is sent to this model or embeddings endpoint leaves the machine. An explicit `remote` wins. */
export const isRemoteEndpoint = ({ remote, baseUrl, model }: Pick<ModelConfig, 'remote' | 'baseUrl' | 'model'>) =>
  remote ?? (!isLoopback(new URL(baseUrl).hostname) || isCloudModel(model));

/** Takes a role or a model's name. A role without a model falls back to `default`, and that to the only model. */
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
    : noModel();
}

export const noModel = (): DocketError =>
  new DocketError('invalid_input', 'This needs a model, and none is configured', {
    hint: 'Run `docket init`. It asks for the address of an OpenAI-compatible server (Ollama, llama.cpp, vLLM) or of Anthropic, and writes config.yaml.',
  });

function describeModel(name: string, model: ModelConfig): Model {
  const { contextWindow = Number.POSITIVE_INFINITY } = model;
  const maxOutputTokens =
    model.maxOutputTokens ?? Math.min(USUAL_REPLY_TOKENS, Math.ceil(contextWindow * LARGEST_REPLY_SHARE));
  return {
    ...model,
    name,
    remote: isRemoteEndpoint(model),
    maxOutputTokens,
    maxInputTokens: Math.max(1, contextWindow - maxOutputTokens),
  };
}
