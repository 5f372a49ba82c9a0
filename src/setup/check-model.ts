import {
  type Config,
  formatNumber,
  isRemoteEndpoint,
  loadTokenCounter,
  type ModelConfig,
  whyRemote,
} from '../base/index.ts';
import { askOllamaAbout, listServedModels, type OllamaModel } from '../models/index.ts';
import type { CheckResult } from './check.ts';

const MAX_LISTED = 10;

/** Checks one configured model for `docket doctor`. */
export async function checkModel(name: string, model: ModelConfig, config: Config): Promise<CheckResult> {
  if (model.tokenizer) await loadTokenCounter(model.tokenizer);
  const served = (await listServedModels(model, config)).map(({ id }) => id);
  const ollama = await askOllamaAbout(model, config);
  // An unlisted model is only a warning. A server with one model accepts any name, and others have unlisted aliases.
  if (!ollama && !served.some((id) => id === model.model || id === `${model.model}:latest`)) {
    return {
      status: 'warning',
      detail: `${model.baseUrl} does not list ${model.model}`,
      hint:
        served.length > 0
          ? `Set models.${name}.model to one of ${served.slice(0, MAX_LISTED).join(', ')}.`
          : 'Load a model into the server.',
    };
  }
  const why = whyRemote(model);
  const place = isRemoteEndpoint(model) ? `remote${why ? `: ${why}` : ''}` : 'local';
  const detail = `${model.model} at ${model.baseUrl} (${place})`;
  if (!ollama) return detail;
  return ollama.remoteHost ? checkRelayed(name, model, ollama, detail) : checkWindow(name, model, ollama, detail);
}

/**
 * Checks a model that Ollama forwards to a remote host. A copy of a cloud model can have any name, so only Ollama can
 * report this.
 */
function checkRelayed(name: string, model: ModelConfig, { remoteHost }: OllamaModel, detail: string): CheckResult {
  if (isRemoteEndpoint(model)) return detail;
  return {
    status: model.remote === false ? 'warning' : 'failed',
    detail: `${model.model} counts as local, but Ollama passes its requests on to ${remoteHost}`,
    hint: `Set models.${name}.remote to true, or local_only packets go there.`,
  };
}

function checkWindow(name: string, model: ModelConfig, { numCtx }: OllamaModel, detail: string): CheckResult {
  const { contextWindow } = model;
  if (numCtx === undefined) {
    return {
      status: contextWindow === undefined ? 'warning' : 'ok',
      detail: `${detail}; Ollama does not say at what length it cuts prompts until the model is loaded`,
      hint: `To compare that with models.${name}.contextWindow, use the model once and run \`docket doctor\` again.`,
    };
  }
  if (contextWindow !== undefined && contextWindow <= numCtx) return detail;
  const configured = contextWindow === undefined ? 'is not set' : `is ${formatNumber(contextWindow)}`;
  return {
    status: 'warning',
    detail: `Ollama silently cuts prompts for ${model.model} at ${formatNumber(numCtx)} tokens (num_ctx), and contextWindow ${configured}`,
    hint: `Set models.${name}.contextWindow to ${numCtx}, or raise num_ctx in the Modelfile or OLLAMA_CONTEXT_LENGTH.`,
  };
}
