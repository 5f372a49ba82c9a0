import * as z from 'zod';
import { OnnxGraph } from './onnx-graph.ts';
import { readSafetensors, type Weights } from './safetensors.ts';

/** The config.json of a model that `bertGraph` can run. */
export const bertConfigSchema = z.object({
  model_type: z.literal('bert'),
  hidden_act: z.literal('gelu'),
  position_embedding_type: z.literal('absolute').optional(),
  num_hidden_layers: z.int().positive(),
  num_attention_heads: z.int().positive(),
  layer_norm_eps: z.number().default(1e-12),
});

export type Output = 'last_hidden_state' | 'logits';

const INT8_MAX = 127;

/** An ONNX model for one unpadded text, made from a BERT's published weights. Its matrices are cut to 8 bits. */
export function bertGraph(config: z.infer<typeof bertConfigSchema>, safetensors: Buffer, output: Output): Buffer {
  const weightsOf = readSafetensors(safetensors);
  const graph = new OnnxGraph();
  const stored = (name: string) => {
    const { shape, values } = weightsOf(name);
    return graph.constant(shape, values);
  };
  const dense = (name: string, input: string) => {
    const { shape, values, scales } = quantize(weightsOf(`${name}.weight`));
    const matrix = [graph.constant(shape, values), graph.constant([scales.length], scales)];
    return graph.fused('DynamicQuantizeMatMul', [input, ...matrix, '', stored(`${name}.bias`)]);
  };
  const addAndNormalize = (name: string, a: string, b: string) =>
    graph.apply(
      'LayerNormalization',
      [graph.apply('Add', [a, b]), stored(`${name}.LayerNorm.weight`), stored(`${name}.LayerNorm.bias`)],
      { epsilon: { float: config.layer_norm_eps } },
    );
  const lookUp = (table: string, input: string) =>
    graph.apply('Gather', [stored(`embeddings.${table}_embeddings.weight`), graph.input(input)]);
  const firstToken = (states: string) =>
    graph.apply('Gather', [states, graph.constant([1], BigInt64Array.of(0n))], { axis: { integer: 1 } });

  const words = graph.apply('Add', [lookUp('word', 'input_ids'), lookUp('token_type', 'token_type_ids')]);
  let states = addAndNormalize('embeddings', words, lookUp('position', 'position_ids'));
  for (let at = 0; at < config.num_hidden_layers; at++) {
    const layer = `encoder.layer.${at}`;
    // A classifier reads only the first token, so the last layer need not work out the others.
    const asking = output === 'logits' && at === config.num_hidden_layers - 1 ? firstToken(states) : states;
    const self = `${layer}.attention.self`;
    const attended = graph.fused(
      'MultiHeadAttention',
      [dense(`${self}.query`, asking), dense(`${self}.key`, states), dense(`${self}.value`, states)],
      { num_heads: { integer: config.num_attention_heads } },
    );
    const mixed = addAndNormalize(
      `${layer}.attention.output`,
      dense(`${layer}.attention.output.dense`, attended),
      asking,
    );
    const widened = graph.fused('Gelu', [dense(`${layer}.intermediate.dense`, mixed)]);
    states = addAndNormalize(`${layer}.output`, dense(`${layer}.output.dense`, widened), mixed);
  }
  if (output === 'logits') states = dense('classifier', graph.apply('Tanh', [dense('pooler.dense', states)]));
  return graph.finish(states, output);
}

/** With a scale for each output, and transposed: PyTorch keeps a row for each output, and ONNX a column. */
function quantize({ shape: [outputs = 0, inputs = 0], values }: Weights) {
  const columns = new Int8Array(values.length);
  const scales = new Float32Array(outputs);
  for (let output = 0; output < outputs; output++) {
    const row = values.subarray(output * inputs, (output + 1) * inputs);
    let most = 0;
    for (let at = 0; at < inputs; at++) most = Math.max(most, Math.abs(row[at] ?? 0));
    const scale = most / INT8_MAX || 1;
    scales[output] = scale;
    for (let at = 0; at < inputs; at++) columns[at * outputs + output] = Math.round((row[at] ?? 0) / scale);
  }
  return { shape: [inputs, outputs], values: columns, scales };
}
