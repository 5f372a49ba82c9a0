import onnxProto, { type onnx } from 'onnx-proto';

const { AttributeProto, ModelProto, TensorProto } = onnxProto.onnx;
const { FLOAT, INT8, INT64 } = TensorProto.DataType;

const IR_VERSION = 8;
const STANDARD_OPSET = 17;
const FUSED_DOMAIN = 'com.microsoft';

type Attributes = Record<string, { integer: number } | { float: number }>;

/** Builds an ONNX model. The methods that add a value return its name, which later operators take as an input. */
export class OnnxGraph {
  readonly #inputs: onnx.IValueInfoProto[] = [];
  readonly #constants: onnx.ITensorProto[] = [];
  readonly #nodes: onnx.INodeProto[] = [];

  input(name: string): string {
    this.#inputs.push({ name, type: { tensorType: { elemType: INT64 } } });
    return name;
  }

  constant(shape: readonly number[], values: Float32Array | Int8Array | BigInt64Array): string {
    const name = `constant${this.#constants.length}`;
    this.#constants.push({
      name,
      dims: [...shape],
      dataType: values instanceof Float32Array ? FLOAT : values instanceof Int8Array ? INT8 : INT64,
      rawData: new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
    });
    return name;
  }

  /** Adds a standard ONNX operator. */
  apply(operator: string, inputs: string[], attributes: Attributes = {}): string {
    return this.#addNode('', operator, inputs, attributes);
  }

  /** Adds one of ONNX Runtime's fused operators, each of which does the work of many standard ones. */
  fused(operator: string, inputs: string[], attributes: Attributes = {}): string {
    return this.#addNode(FUSED_DOMAIN, operator, inputs, attributes);
  }

  /** Makes `value` the model's output, and returns the bytes of the model file. */
  finish(value: string, outputName: string): Uint8Array {
    return ModelProto.encode({
      irVersion: IR_VERSION,
      opsetImport: [
        { domain: '', version: STANDARD_OPSET },
        { domain: FUSED_DOMAIN, version: 1 },
      ],
      graph: {
        name: 'model',
        input: this.#inputs,
        initializer: this.#constants,
        node: [...this.#nodes, { opType: 'Identity', input: [value], output: [outputName] }],
        output: [{ name: outputName, type: { tensorType: { elemType: FLOAT } } }],
      },
    }).finish();
  }

  #addNode(domain: string, opType: string, input: string[], attributes: Attributes): string {
    const output = `value${this.#nodes.length}`;
    const attribute = Object.entries(attributes).map(([name, value]) =>
      'float' in value
        ? { name, type: AttributeProto.AttributeType.FLOAT, f: value.float }
        : { name, type: AttributeProto.AttributeType.INT, i: value.integer },
    );
    this.#nodes.push({ domain, opType, input, output: [output], attribute });
    return output;
  }
}
