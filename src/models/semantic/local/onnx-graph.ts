import { type Fields, float, integer, nested, text } from './protobuf.ts';

// The field numbers and codes of onnx.proto.
const MODEL = { irVersion: 1, graph: 7, opset: 8 };
const OPSET = { domain: 1, version: 2 };
const GRAPH = { node: 1, name: 2, initializer: 5, input: 11, output: 12 };
const NODE = { input: 1, output: 2, operator: 4, attribute: 5, domain: 7 };
const ATTRIBUTE = { name: 1, float: 2, integer: 3, kind: 20 };
const ATTRIBUTE_KIND = { float: 1, integer: 2 };
const TENSOR = { dimension: 1, element: 2, name: 8, bytes: 9 };
const VALUE = { name: 1, type: 2, tensorType: 1, element: 1 };
const ELEMENT = { float32: 1, int8: 3, int64: 7 };

const IR_VERSION = 8;
const STANDARD_OPSET = 17;
const FUSED_DOMAIN = 'com.microsoft';

type Attributes = Record<string, { integer: number } | { float: number }>;

/** Writes an ONNX model. Each method gives the name of the value that it adds. */
export class OnnxGraph {
  readonly #fields: Fields[] = [text(GRAPH.name, 'model')];

  input(name: string): string {
    this.#fields.push(declare(GRAPH.input, name, ELEMENT.int64));
    return name;
  }

  constant(shape: readonly number[], values: Float32Array | Int8Array | BigInt64Array): string {
    const name = this.#nextName();
    const element =
      values instanceof Float32Array ? ELEMENT.float32 : values instanceof Int8Array ? ELEMENT.int8 : ELEMENT.int64;
    this.#fields.push(
      nested(
        GRAPH.initializer,
        ...shape.map((size) => integer(TENSOR.dimension, size)),
        integer(TENSOR.element, element),
        text(TENSOR.name, name),
        nested(TENSOR.bytes, [new Uint8Array(values.buffer, values.byteOffset, values.byteLength)]),
      ),
    );
    return name;
  }

  /** A standard operator. */
  apply(operator: string, inputs: readonly string[], attributes: Attributes = {}): string {
    return this.#node('', operator, inputs, attributes, this.#nextName());
  }

  /** One of ONNX Runtime's own operators, each of which does the work of many standard ones. */
  fused(operator: string, inputs: readonly string[], attributes: Attributes = {}): string {
    return this.#node(FUSED_DOMAIN, operator, inputs, attributes, this.#nextName());
  }

  finish(value: string, outputName: string): Buffer {
    this.#node('', 'Identity', [value], {}, outputName);
    const opset = (domain: string, version: number) =>
      nested(MODEL.opset, text(OPSET.domain, domain), integer(OPSET.version, version));
    return Buffer.concat([
      ...integer(MODEL.irVersion, IR_VERSION),
      ...nested(MODEL.graph, ...this.#fields, declare(GRAPH.output, outputName, ELEMENT.float32)),
      ...opset('', STANDARD_OPSET),
      ...opset(FUSED_DOMAIN, 1),
    ]);
  }

  #nextName(): string {
    return `v${this.#fields.length}`;
  }

  #node(domain: string, operator: string, inputs: readonly string[], attributes: Attributes, output: string): string {
    this.#fields.push(
      nested(
        GRAPH.node,
        ...inputs.map((input) => text(NODE.input, input)),
        text(NODE.output, output),
        text(NODE.operator, operator),
        ...Object.entries(attributes).map(([name, value]) => attribute(name, value)),
        text(NODE.domain, domain),
      ),
    );
    return output;
  }
}

const declare = (field: number, name: string, element: number): Fields =>
  nested(field, text(VALUE.name, name), nested(VALUE.type, nested(VALUE.tensorType, integer(VALUE.element, element))));

const attribute = (name: string, value: Attributes[string]): Fields =>
  nested(
    NODE.attribute,
    text(ATTRIBUTE.name, name),
    'float' in value ? float(ATTRIBUTE.float, value.float) : integer(ATTRIBUTE.integer, value.integer),
    integer(ATTRIBUTE.kind, 'float' in value ? ATTRIBUTE_KIND.float : ATTRIBUTE_KIND.integer),
  );
