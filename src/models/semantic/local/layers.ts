// A sentence-transformers module that can follow pooling. It turns a text's vector into another vector.
import * as z from 'zod';
import { sha256, sum } from '../../../base/index.ts';
import { FILES, type ModelFolder } from './model-folder.ts';
import { readSafetensors, type Tensor } from './safetensors.ts';

export interface Layer {
  /** Identifies the layer's kind, settings and weights. */
  id: string;
  apply(vector: Float32Array): Float32Array;
}

const LAYER_NORM_EPSILON = 1e-5;

const sigmoid = (value: number): number => 1 / (1 + Math.exp(-value));

const ACTIVATIONS = new Map<string, (value: number) => number>([
  ['Identity', (value) => value],
  ['Tanh', Math.tanh],
  ['ReLU', (value) => Math.max(0, value)],
  ['Sigmoid', sigmoid],
  ['SiLU', (value) => value * sigmoid(value)],
]);

const textVectorSchema = z.literal('sentence_embedding', "must be sentence_embedding, the text's vector").nullish();
const wiringSchema = z.object({ module_input_name: textVectorSchema, module_output_name: textVectorSchema });

const denseSchema = wiringSchema.extend({
  bias: z.boolean().default(true),
  activation_function: z.string().default('torch.nn.Tanh'),
  use_residual: z.boolean().default(false),
});

export const NORMALIZE = 'Normalize';

/** Loads the module of class `kind` whose files are in the subfolder `path`. Returns undefined for an unknown class. */
export function loadLayer(folder: ModelFolder, kind: string, path: string): Layer | undefined {
  if (kind === 'Dense') return loadDense(folder, path);
  if (kind === 'LayerNorm') return loadLayerNorm(folder, path);
  if (kind !== NORMALIZE) return undefined;
  folder.optionalJson(`${path}/${FILES.config}`, wiringSchema);
  return { id: NORMALIZE, apply: toUnitLength };
}

/** Scales a vector to length 1. A vector of zeros stays as it is. */
export function toUnitLength(vector: Float32Array): Float32Array {
  const length = Math.sqrt(sum(vector, (value) => value * value)) || 1;
  return vector.map((value) => value / length);
}

function readWeights(folder: ModelFolder, path: string) {
  const file = `${path}/${FILES.weights}`;
  if (!folder.has(file))
    throw new Error(
      `it has no ${file}. If the layer is a pytorch_model.bin, save the model with sentence-transformers`,
    );
  const bytes = folder.read(file);
  return { tensor: readSafetensors(bytes, file), hash: sha256(bytes) };
}

function loadDense(folder: ModelFolder, path: string): Layer {
  const config = folder.json(`${path}/${FILES.config}`, denseSchema);
  const activate = ACTIVATIONS.get(config.activation_function.replace(/^torch\.nn\.(\w+\.)*/, ''));
  if (!activate) throw new Error(`${path} uses the activation ${config.activation_function}, which Docket lacks`);
  const { tensor, hash } = readWeights(folder, path);
  const weight = tensor('linear.weight');
  const bias = config.bias ? tensor('linear.bias').values : undefined;
  // A residual connection needs a projection of its own if the layer changes the vector's size.
  const projection = config.use_residual && weight.shape[0] !== weight.shape[1] ? tensor('residual.weight') : undefined;
  return {
    id: `Dense ${hash} ${config.bias} ${config.activation_function} ${config.use_residual}`,
    apply(vector) {
      assertSize(vector, weight.shape[1], path);
      const residual = projection ? multiply(projection, vector) : config.use_residual ? vector : undefined;
      return multiply(weight, vector).map((value, at) => activate(value + (bias?.[at] ?? 0)) + (residual?.[at] ?? 0));
    },
  };
}

function loadLayerNorm(folder: ModelFolder, path: string): Layer {
  const { tensor, hash } = readWeights(folder, path);
  const [scale, bias] = [tensor('norm.weight').values, tensor('norm.bias').values];
  return {
    id: `LayerNorm ${hash}`,
    apply(vector) {
      assertSize(vector, scale.length, path);
      const mean = sum(vector, (value) => value) / vector.length;
      const deviation = Math.sqrt(sum(vector, (value) => (value - mean) ** 2) / vector.length + LAYER_NORM_EPSILON);
      return vector.map((value, at) => ((value - mean) / deviation) * (scale[at] ?? 0) + (bias[at] ?? 0));
    },
  };
}

function assertSize({ length }: Float32Array, expected: number | undefined, path: string): void {
  if (length !== expected) throw new Error(`${path} takes vectors of size ${expected}, and gets size ${length}`);
}

function multiply({ shape: [rows = 0], values }: Tensor, vector: Float32Array): Float32Array {
  return Float32Array.from({ length: rows }, (_, row) => {
    let total = 0;
    for (let at = 0; at < vector.length; at++) total += (values[row * vector.length + at] ?? 0) * (vector[at] ?? 0);
    return total;
  });
}
