import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson, validate } from '../../../base/index.ts';

/** The files of a model, as Hugging Face Transformers and sentence-transformers name them. */
export const FILES = {
  config: 'config.json',
  tokenizer: 'tokenizer.json',
  tokenizerConfig: 'tokenizer_config.json',
  weights: 'model.safetensors',
  onnx: 'onnx/model.onnx',
  modules: 'modules.json',
  pooling: '1_Pooling/config.json',
  inputSettings: 'sentence_bert_config.json',
  modelSettings: 'config_sentence_transformers.json',
};

/** The config.json of a BERT encoder, which is the only architecture that Docket can run without an ONNX file. */
export const bertConfigSchema = z.object({
  model_type: z.literal('bert'),
  hidden_act: z.literal('gelu'),
  position_embedding_type: z.literal('absolute').optional(),
  is_decoder: z.literal(false).nullish(),
  num_hidden_layers: z.int().positive(),
  num_attention_heads: z.int().positive(),
  layer_norm_eps: z.number().default(1e-12),
});
export type BertConfig = z.infer<typeof bertConfigSchema>;

/** modules.json lists the steps from a text to its vector. Each step keeps its files in the folder `path`. */
export const modulesSchema = z.array(
  z.object({
    type: z.string(),
    path: z.string().regex(/^(\w[\w.-]*)?$/, "must name a folder directly inside the model's folder"),
  }),
);

/** Reads the files of one model. An error's message is a clause that follows "The model cannot be used:". */
export class ModelFolder {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  has(file: string): boolean {
    return existsSync(join(this.#path, file));
  }

  read(file: string): Buffer {
    if (!this.has(file)) throw new Error(existsSync(this.#path) ? `it has no ${file}` : 'there is no such folder');
    return readFileSync(join(this.#path, file));
  }

  json<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
    return validate(schema, parseJson(this.read(file).toString(), file), { what: file });
  }

  /** Reads a JSON file that a model need not have. A missing file counts as an empty object. */
  optionalJson<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
    return this.has(file) ? this.json(file, schema) : schema.parse({});
  }
}
