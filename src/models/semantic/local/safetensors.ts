import * as z from 'zod';

export interface Weights {
  shape: number[];
  values: Float32Array;
}

const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

const LENGTH_BYTES = 8;

/** A safetensors file is the length of a JSON header, that header, and then the tensors' bytes. */
export function readSafetensors(file: Buffer): (name: string) => Weights {
  const dataStart = LENGTH_BYTES + Number(file.readBigUInt64LE());
  if (dataStart > file.length) throw new Error('its weights are not in the safetensors format');
  const header: Record<string, unknown> = JSON.parse(file.toString('utf8', LENGTH_BYTES, dataStart));
  return (name) => {
    // A model with a head on top keeps the encoder's weights under a prefix.
    const entry = entrySchema.safeParse(header[name] ?? header[`bert.${name}`]).data;
    if (!entry) throw new Error(`its weights lack ${name}`);
    if (entry.dtype !== 'F32') throw new Error(`its weights are ${entry.dtype}, and only F32 is read`);
    const [start, end] = entry.data_offsets;
    if (dataStart + end > file.length) throw new Error('its weights are cut short');
    // Copied, since floats must be aligned and the file need not have them so.
    const bytes = new Uint8Array(file.subarray(dataStart + start, dataStart + end));
    return { shape: entry.shape, values: new Float32Array(bytes.buffer) };
  };
}
