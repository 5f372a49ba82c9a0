import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import * as z from 'zod';
import { canonicalJson, sha256 } from '../../../base/index.ts';
import type { ModelLocations } from './download.ts';
import { type EmbeddingSettings, type Prefixes, readEmbeddingSettings } from './embedding-settings.ts';
import { FILES, type ModelFolder } from './model-folder.ts';
import { pool } from './pooling.ts';
import { loadModel, type Transformer } from './transformer.ts';

/** An embedding model that runs on this machine. */
export interface LocalEmbedder {
  /** A hash of everything that determines the vectors, except for the prefix. */
  readonly fingerprint: string;
  /** The publisher's prompts, if there are any. */
  readonly prefixes: Prefixes | undefined;
  /** Returns a vector for each text, with `prefix` put before it. The vectors are not yet normalised. */
  embed(texts: readonly string[], prefix: string): Promise<Float32Array[]>;
  release(): Promise<void>;
}

/**
 * The most tokens of a text that are read, whatever the model allows. The work grows with the length, and passages are
 * short.
 */
const MAX_TEXT_TOKENS = 254;

export const loadEmbedder = (name: string, locations: ModelLocations): Promise<LocalEmbedder> =>
  loadModel(name, 'last_hidden_state', locations, (transformer, folder, fail) => {
    const settings = readEmbeddingSettings(folder);
    const textTokens = Math.min(MAX_TEXT_TOKENS, settings.maxTokens - transformer.withSpecialTokens([]).length);
    if (textTokens < 1) throw new Error(`its limit of ${settings.maxTokens} tokens leaves no room for text`);
    const tokenize = (text: string) =>
      transformer.tokenize(settings.lowerCase ? text.toLowerCase() : text, textTokens, settings.truncatesLeft);

    async function embed(texts: readonly string[], prefix: string): Promise<Float32Array[]> {
      const promptTokens = prefix ? countPromptTokens(transformer, tokenize(prefix)) : 0;
      const vectors: Float32Array[] = [];
      for (const text of texts) {
        let vector = pool(settings.pooling, await transformer.run(tokenize(prefix + text)), promptTokens);
        for (const layer of settings.layers) vector = layer.apply(vector);
        vectors.push(vector.subarray(0, settings.dimensions));
        await yieldToEventLoop();
      }
      return vectors;
    }

    return {
      fingerprint: fingerprintOf(transformer, folder, settings, textTokens),
      prefixes: settings.prefixes,
      embed: (texts, prefix) => embed(texts, prefix).catch(fail),
      release: transformer.release,
    };
  });

/** Counts the prompt's tokens and the special tokens before them, but not a special token that ends the input. */
function countPromptTokens(transformer: Transformer, prompt: string[]): number {
  const tokens = transformer.withSpecialTokens(prompt);
  return tokens.length - (tokens.at(-1) === prompt.at(-1) ? 0 : 1);
}

/**
 * Returns the fingerprint under which vectors are stored. An earlier release used the transformer's fingerprint alone,
 * and computed every model with the `plain` settings below. A model that has those settings keeps its stored vectors.
 * Any other gets a new fingerprint, so that its texts are embedded again and old and new vectors are never compared.
 */
function fingerprintOf(transformer: Transformer, folder: ModelFolder, settings: EmbeddingSettings, textTokens: number) {
  const { pooling, layers, dimensions = null, lowerCase, truncatesLeft } = settings;
  const hasClsFlag = folder.optionalJson(FILES.pooling, z.looseObject({})).pooling_mode_cls_token === true;
  const plain = canonicalJson({
    pooling: { modes: [hasClsFlag ? 'cls' : 'mean'], includePrompt: true },
    layers: [],
    dimensions: null,
    lowerCase: false,
    truncatesLeft: false,
    textTokens: MAX_TEXT_TOKENS,
  });
  const layerIds = layers.map(({ id }) => id);
  const actual = canonicalJson({ pooling, layers: layerIds, dimensions, lowerCase, truncatesLeft, textTokens });
  return actual === plain ? transformer.fingerprint : sha256(transformer.fingerprint + actual);
}
