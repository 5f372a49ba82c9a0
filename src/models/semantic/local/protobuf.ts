/** Encoded fields, kept in pieces so that large tensors are copied only once, at the end. */
export type Fields = Uint8Array[];

const WIRE = { varint: 0, delimited: 2, fixed32: 5 };

function varint(value: number): Uint8Array {
  const bytes: number[] = [];
  let rest = value;
  for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push((rest % 128) + 128);
  return Uint8Array.of(...bytes, rest);
}

const tag = (field: number, wire: number): Uint8Array => varint(field * 8 + wire);

/** `value` must not be negative. */
export const integer = (field: number, value: number): Fields => [tag(field, WIRE.varint), varint(value)];

export const float = (field: number, value: number): Fields => [
  tag(field, WIRE.fixed32),
  new Uint8Array(Float32Array.of(value).buffer),
];

export function nested(field: number, ...content: Fields[]): Fields {
  const pieces = content.flat();
  return [tag(field, WIRE.delimited), varint(pieces.reduce((total, { length }) => total + length, 0)), ...pieces];
}

export const text = (field: number, value: string): Fields => nested(field, [Buffer.from(value)]);
