import { type BertConfig, FILES } from './model-folder.ts';
import { OnnxGraph } from './onnx-graph.ts';
import { readSafetensors, type Tensor } from './safetensors.ts';

const INT8_MAX = 127;

/**
 * Builds an ONNX model for one unpadded text from a BERT's published weights. Its matrices are quantized to 8 bits,
 * which makes it faster than the publisher's ONNX file.
 */
export function bertGraph(config: BertConfig, safetensors: Buffer, output: 'last_hidden_state' | 'logits'): Uint8Array {
  const tensor = readSafetensors(safetensors, FILES.weights);
  const weightsOf = (name: string) => {
    // Old checkpoints call a LayerNorm's weights gamma and beta, and a model with a head puts a prefix before each name.
    const oldName = name.replace('LayerNorm.weight', 'LayerNorm.gamma').replace('LayerNorm.bias', 'LayerNorm.beta');
    return tensor(name, `bert.${name}`, oldName, `bert.${oldName}`);
  };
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
    // A classifier reads only the first token, so the last layer need not compute the others.
    const queries = output === 'logits' && at === config.num_hidden_layers - 1 ? firstToken(states) : states;
    const self = `${layer}.attention.self`;
    const attended = graph.fused(
      'MultiHeadAttention',
      [dense(`${self}.query`, queries), dense(`${self}.key`, states), dense(`${self}.value`, states)],
      { num_heads: { integer: config.num_attention_heads } },
    );
    const mixed = addAndNormalize(
      `${layer}.attention.output`,
      dense(`${layer}.attention.output.dense`, attended),
      queries,
    );
    const widened = graph.fused('Gelu', [dense(`${layer}.intermediate.dense`, mixed)]);
    states = addAndNormalize(`${layer}.output`, dense(`${layer}.output.dense`, widened), mixed);
  }
  if (output === 'logits') states = dense('classifier', graph.apply('Tanh', [dense('pooler.dense', states)]));
  return graph.finish(states, output);
}

/** Quantizes a matrix with one scale for each output, and transposes it: PyTorch keeps outputs in rows, ONNX in columns. */
function quantize({ shape: [outputs = 0, inputs = 0], values }: Tensor) {
  const columns = new Int8Array(values.length);
  const scales = new Float32Array(outputs);
  for (let output = 0; output < outputs; output++) {
    const row = values.subarray(output * inputs, (output + 1) * inputs);
    let largest = 0;
    for (let at = 0; at < inputs; at++) largest = Math.max(largest, Math.abs(row[at] ?? 0));
    const scale = largest / INT8_MAX || 1;
    scales[output] = scale;
    for (let at = 0; at < inputs; at++) columns[at * outputs + output] = Math.round((row[at] ?? 0) / scale);
  }
  return { shape: [inputs, outputs], values: columns, scales };
}
