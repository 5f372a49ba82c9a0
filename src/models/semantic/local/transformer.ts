import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { DocketError, firstLine, isRecord, loadPeer, messageOf } from '../../../base/index.ts';
import { bertConfigSchema, bertGraph, type Output } from './bert-graph.ts';
import { download, FILES, folderOf, type ModelPlaces, needsDownload } from './model-files.ts';

export interface Transformer {
  /** A hash of all the files that decide its output. */
  readonly fingerprint: string;
  /** Its publisher takes the first token's state for the text's vector, and not the mean of all. */
  readonly poolsFirstToken: boolean;
  tokenize(text: string, most: number): string[];
  /** Reads one text or a pair. `values` has a row of `width` numbers for each token, or one row of logits. */
  run(first: string[], second?: string[]): Promise<{ values: Float32Array; width: number }>;
  release(): Promise<void>;
}

/** One short text at a time keeps no more than this busy. */
const USUAL_THREADS = 4;
/** Hardly any token is longer, so the rest of a long text need not be tokenized. */
const CHARACTERS_PER_TOKEN = 8;
const FATAL_ONLY = 4;

export async function loadTransformer(name: string, output: Output, places: ModelPlaces): Promise<Transformer> {
  const runtime = loadPeer<typeof import('onnxruntime-node')>('onnxruntime-node', places.folders);
  if (needsDownload(name, places)) await download(name, places);
  const folder = folderOf(name, places);
  const fail = (cause: unknown): never => {
    const message = `The model ${name} cannot be used: ${firstLine(messageOf(cause), 300)}`;
    throw new DocketError('model_error', message, {
      hint: `${folder} must hold ${output === 'logits' ? 'a cross-encoder' : 'an embedding model'}: ${FILES.config}, ${FILES.tokenizer}, and ${FILES.onnx} or a BERT's ${FILES.weights}. Delete a damaged download, and it is fetched again.`,
      cause,
    });
  };
  try {
    const { model, json, fingerprint } = readModel(folder, output);
    const { Tokenizer } = await import('@huggingface/tokenizers');
    const tokenizer = new Tokenizer(json.tokenizer, json.tokenizerConfig);
    const session = await runtime.InferenceSession.create(model, {
      intraOpNumThreads: places.retrieval.threads ?? Math.min(USUAL_THREADS, availableParallelism()),
      // The further fusions are slower on short texts.
      graphOptimizationLevel: 'basic',
      logSeverityLevel: FATAL_ONLY,
      // Without it, 8-bit products can overflow on processors that have only AVX2.
      extra: { session: { x64quantprecision: '1' } },
    });
    if (!session.outputNames.includes(output)) throw new Error(`it has no output named ${output}`);

    // Texts are never batched: padding wastes work, and with 8 bits a text's result would depend on its batch.
    const run: Transformer['run'] = async (first, second) => {
      const framed: { tokens: string[]; token_type_ids?: number[] } | undefined = tokenizer.post_processor?.(
        first,
        second ?? null,
        true,
      );
      const { tokens = first, token_type_ids: types } = framed ?? {};
      const inputs: Record<string, (token: string, at: number) => number> = {
        input_ids: (token) => tokenizer.token_to_id(token) ?? tokenizer.model?.unk_token_id ?? 0,
        token_type_ids: (_, at) => types?.[at] ?? 0,
        position_ids: (_, at) => at,
        attention_mask: () => 1,
      };
      const feeds = session.inputNames.map((input) => {
        const values = BigInt64Array.from(tokens.map((token, at) => BigInt(inputs[input]?.(token, at) ?? 0)));
        return [input, new runtime.Tensor('int64', values, [1, tokens.length])];
      });
      const result = (await session.run(Object.fromEntries(feeds)))[output];
      if (!(result?.data instanceof Float32Array)) throw new Error('its output is not of 32-bit floats');
      return { values: result.data, width: result.dims.at(-1) ?? 0 };
    };
    return {
      fingerprint,
      poolsFirstToken: json.pooling.pooling_mode_cls_token === true,
      tokenize: (text, most) => tokenizer.tokenize(text.slice(0, most * CHARACTERS_PER_TOKEN)).slice(0, most),
      run: (first, second) => run(first, second).catch(fail),
      release: () => session.release(),
    };
  } catch (cause) {
    return fail(cause);
  }
}

function readModel(folder: string, output: Output) {
  const hash = createHash('sha256');
  const has = (file: string) => existsSync(join(folder, file));
  const read = (file: string): Buffer => {
    if (!has(file)) throw new Error(existsSync(folder) ? `it has no ${file}` : 'there is no such folder');
    const bytes = readFileSync(join(folder, file));
    hash.update(bytes);
    return bytes;
  };
  const readJson = (file: string): Record<string, unknown> => {
    const value: unknown = JSON.parse(read(file).toString());
    return isRecord(value) ? value : {};
  };
  const bert = bertConfigSchema.safeParse(readJson(FILES.config)).data;
  const json = {
    tokenizer: readJson(FILES.tokenizer),
    tokenizerConfig: has(FILES.tokenizerConfig) ? readJson(FILES.tokenizerConfig) : {},
    pooling: has(FILES.pooling) ? readJson(FILES.pooling) : {},
  };
  const model =
    bert && has(FILES.weights)
      ? bertGraph(bert, read(FILES.weights), output)
      : read(has('model.onnx') ? 'model.onnx' : FILES.onnx);
  return { model, json, fingerprint: hash.digest('hex') };
}
