// Transformers.js is not used, because it runs only ONNX files and brings a second runtime and an image library with it.
import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import * as z from 'zod';
import { DocketError, firstLine, loadPeer, messageOf } from '../../../base/index.ts';
import { ensureDownloaded, folderOf, type ModelLocations } from './download.ts';
import { bertConfigSchema, FILES, ModelFolder } from './model-folder.ts';

/** The output that is wanted from a transformer: a vector for each token, or a classifier's scores. */
export type TransformerOutput = 'last_hidden_state' | 'logits';

/** A tokenizer and the neural network that reads its tokens. */
export interface Transformer {
  /** A hash of the tokenizer's and the network's files. */
  readonly fingerprint: string;
  /** Returns at most `maxTokens` tokens from the start of a text, or from its end. It adds no special tokens. */
  tokenize(text: string, maxTokens: number, fromEnd?: boolean): string[];
  /** Adds the special tokens, such as [CLS] and [SEP], to the tokens of one text. */
  withSpecialTokens(tokens: string[]): string[];
  /** Runs the network on one text or a pair of texts. Returns a row for each token, or one row of logits. */
  run(first: string[], second?: string[]): Promise<Float32Array[]>;
  release(): Promise<void>;
}

/** Turns an error from loading or running a model into one that names the model, and throws it. */
type Fail = (cause: unknown) => never;

/** The most threads to use by default. More would stay idle, because texts are short and run one at a time. */
const DEFAULT_THREADS = 4;
/** Hardly any token is longer than this, so the rest of a long text need not be tokenized. */
const CHARACTERS_PER_TOKEN = 8;
const LOG_FATAL_ONLY = 4;

const objectSchema = z.looseObject({});

/** Downloads a model if necessary, loads its transformer, and passes that to `assemble` to make an embedder or reranker. */
export async function loadModel<Model>(
  name: string,
  output: TransformerOutput,
  locations: ModelLocations,
  assemble: (transformer: Transformer, folder: ModelFolder, fail: Fail) => Model,
): Promise<Model> {
  const runtime = loadPeer<typeof import('onnxruntime-node')>('onnxruntime-node', locations.folders);
  await ensureDownloaded(name, locations);
  const path = folderOf(name, locations);
  const fail: Fail = (cause) => {
    throw new DocketError('model_error', `The model ${name} cannot be used: ${firstLine(messageOf(cause), 300)}`, {
      hint: `${path} must hold ${output === 'logits' ? 'a cross-encoder' : 'an embedding model'}: ${FILES.config}, ${FILES.tokenizer}, and ${FILES.onnx} or a BERT's ${FILES.weights}. Delete a damaged download, and it is fetched again.`,
      cause,
    });
  };
  const folder = new ModelFolder(path);
  const threads = locations.retrieval.threads ?? Math.min(DEFAULT_THREADS, availableParallelism());
  const transformer = await openTransformer(runtime, folder, output, threads).catch(fail);
  try {
    return assemble(transformer, folder, fail);
  } catch (cause) {
    await transformer.release();
    return fail(cause);
  }
}

async function openTransformer(
  runtime: typeof import('onnxruntime-node'),
  folder: ModelFolder,
  output: TransformerOutput,
  threads: number,
): Promise<Transformer> {
  const config = folder.json(FILES.config, objectSchema);
  const vocabulary = folder.json(FILES.tokenizer, objectSchema);
  const { network, source } = await readNetwork(folder, config, output);
  const { Tokenizer } = await import('@huggingface/tokenizers');
  const tokenizer = new Tokenizer(vocabulary, folder.optionalJson(FILES.tokenizerConfig, objectSchema));
  const session = await runtime.InferenceSession.create(network, {
    intraOpNumThreads: threads,
    // Only basic optimisation is used, because the higher levels are slower on short texts.
    graphOptimizationLevel: 'basic',
    logSeverityLevel: LOG_FATAL_ONLY,
    // Without this setting, 8-bit products can overflow on processors that have only AVX2.
    extra: { session: { x64quantprecision: '1' } },
  });
  // An ONNX file that sentence-transformers exported has another name for the token vectors.
  const outputNames = output === 'logits' ? [output] : [output, 'token_embeddings'];
  const outputName = outputNames.find((name) => session.outputNames.includes(name));
  if (!outputName) {
    await session.release();
    throw new Error(`it has no output named ${output}`);
  }
  const postProcess = (first: string[], second?: string[]): { tokens: string[]; token_type_ids?: number[] } =>
    tokenizer.post_processor?.(first, second ?? null, true) ?? { tokens: [...first, ...(second ?? [])] };

  return {
    fingerprint: fingerprintOf(folder, source),
    tokenize: (text, maxTokens, fromEnd) =>
      fromEnd
        ? tokenizer.tokenize(text.slice(-maxTokens * CHARACTERS_PER_TOKEN)).slice(-maxTokens)
        : tokenizer.tokenize(text.slice(0, maxTokens * CHARACTERS_PER_TOKEN)).slice(0, maxTokens),
    withSpecialTokens: (tokens) => postProcess(tokens).tokens,
    // Texts are never batched: padding wastes work, and with 8-bit matrices a text's result would depend on its batch.
    async run(first, second) {
      const { tokens, token_type_ids: types } = postProcess(first, second);
      const inputs: Record<string, (token: string, at: number) => number> = {
        input_ids: (token) => tokenizer.token_to_id(token) ?? tokenizer.model?.unk_token_id ?? 0,
        token_type_ids: (_, at) => types?.[at] ?? 0,
        position_ids: (_, at) => at,
        attention_mask: () => 1,
      };
      const feeds = session.inputNames.map((name) => {
        const inputAt = inputs[name];
        if (!inputAt) throw new Error(`it needs the input ${name}, which Docket cannot supply`);
        const values = BigInt64Array.from(tokens, (token, at) => BigInt(inputAt(token, at)));
        return [name, new runtime.Tensor('int64', values, [1, tokens.length])];
      });
      const { data, dims = [] } = (await session.run(Object.fromEntries(feeds)))[outputName] ?? {};
      if (!(data instanceof Float32Array)) throw new Error('its output does not consist of 32-bit floats');
      const width = dims.at(-1) || 1;
      return Array.from({ length: data.length / width }, (_, row) => data.subarray(row * width, (row + 1) * width));
    },
    release: () => session.release(),
  };
}

/** Returns the network as ONNX, with the file that it came from. A BERT's own weights are preferred, as they run faster. */
async function readNetwork(folder: ModelFolder, config: Record<string, unknown>, output: TransformerOutput) {
  const onnxFile = ['model.onnx', FILES.onnx].find((file) => folder.has(file));
  const bert = bertConfigSchema.safeParse(config).data;
  if (bert && folder.has(FILES.weights)) {
    const { bertGraph } = await import('./bert-graph.ts');
    const source = folder.read(FILES.weights);
    try {
      return { network: bertGraph(bert, source, output), source };
    } catch (error) {
      if (!onnxFile) throw error;
    }
  }
  if (!onnxFile) {
    const why = bert ? `or ${FILES.weights}` : `and Docket needs one for anything but a standard BERT encoder`;
    throw new Error(`it has no ${FILES.onnx}, ${why}`);
  }
  const source = folder.read(onnxFile);
  return { network: source, source };
}

/**
 * Hashes a model's files. Stored vectors are filed under this hash, so changing what it covers would make every store
 * embed its texts again.
 */
function fingerprintOf(folder: ModelFolder, networkFile: Buffer): string {
  const hash = createHash('sha256');
  for (const file of [FILES.config, FILES.tokenizer, FILES.tokenizerConfig, FILES.pooling])
    if (folder.has(file)) hash.update(folder.read(file));
  return hash.update(networkFile).digest('hex');
}
