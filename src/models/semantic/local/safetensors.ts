// Hugging Face's JavaScript packages read only the header of a safetensors file, so the tensors are read here.
import * as z from 'zod';
import { isRecord, once, tryParseJson } from '../../../base/index.ts';

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int().min(0), z.int()]),
});

const LENGTH_BYTES = 8;

/** The value of every 16-bit float, indexed by its bits. Node has no Float16Array before version 24. */
const float16Values = once(() =>
  Float32Array.from({ length: 2 ** 16 }, (_, bits) => {
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
    if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
    return sign * (exponent ? 1 + fraction : fraction) * 2 ** (Math.max(exponent, 1) - 15);
  }),
);

const DECODERS: Record<string, (bytes: ArrayBuffer) => Float32Array> = {
  F32: (bytes) => new Float32Array(bytes),
  F16(bytes) {
    const table = float16Values();
    return new Float32Array(new Uint16Array(bytes)).map((bits) => table[bits] ?? 0);
  },
  // A bfloat16 is the upper half of a 32-bit float.
  BF16: (bytes) => new Float32Array(new Uint32Array(new Uint16Array(bytes)).map((bits) => bits << 16).buffer),
};

/**
 * Opens a safetensors file, which holds the length of a JSON header, that header, and then the tensors' bytes. The
 * returned function reads the first of the named tensors that the file has, as 32-bit floats.
 */
export function readSafetensors(file: Buffer, fileName: string): (...names: string[]) => Tensor {
  const dataStart = LENGTH_BYTES + (file.length < LENGTH_BYTES ? 0 : Number(file.readBigUInt64LE()));
  const header = dataStart <= file.length && tryParseJson(file.toString('utf8', LENGTH_BYTES, dataStart));
  if (!isRecord(header)) throw new Error(`${fileName} is not in the safetensors format`);
  return (...names) => {
    const entry = entrySchema.safeParse(names.map((name) => header[name]).find(Boolean)).data;
    if (!entry) throw new Error(`${fileName} has no tensor ${names[0]}`);
    const decode = Object.hasOwn(DECODERS, entry.dtype) ? DECODERS[entry.dtype] : undefined;
    if (!decode) throw new Error(`${fileName} holds ${entry.dtype} weights, and Docket reads only F32, F16 and BF16`);
    const [start, end] = entry.data_offsets;
    if (dataStart + end > file.length) throw new Error(`${fileName} is truncated`);
    // The bytes are copied, because a typed array must be aligned and the file does not guarantee that.
    const values = decode(new Uint8Array(file.subarray(dataStart + start, dataStart + end)).buffer);
    if (values.length !== entry.shape.reduce((count, size) => count * size, 1))
      throw new Error(`the tensor ${names[0]} in ${fileName} does not have the size of its shape`);
    return { shape: entry.shape, values };
  };
}
