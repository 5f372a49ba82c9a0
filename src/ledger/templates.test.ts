import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinLeaf, splitEntry } from './templates.ts';

const hex = (bytes) => fc.uint8Array({ minLength: bytes, maxLength: bytes }).map((b) => Buffer.from(b).toString('hex'));
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'\x01\x02\x03\x04\x05"\\$&') }),
  hex(12),
  hex(32),
  hex(12).map((id) => id.toUpperCase()),
  hex(12).map((id) => `${id}\n`),
  fc.uuid(),
);
const value = fc.oneof(
  text,
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.boolean(),
  fc.constantFrom(null, -0, 127, 128),
);
const record = fc.dictionary(fc.oneof(text, fc.constantFrom('10', '9', '__proto__')), value, { maxKeys: 5 });
const entry = fc.record({
  profile: text,
  seq: fc.maxSafeNat(),
  type: text,
  subject: text,
  policy: hex(32),
  details: record,
  payload: fc.option(fc.record({ id: fc.maxSafeNat(), commitment: hex(32) })),
  caller: fc.record({
    actor: text,
    role: text,
    surface: text,
    sessionId: fc.option(text),
    requestId: fc.option(text),
    metadata: record,
  }),
});
const time = fc.date({ noInvalidDate: true });

test('joining a template and its values yields the RFC 8785 form of any entry', () => {
  fc.assert(
    fc.property(entry, time, (one, at) => {
      expect(joinLeaf(splitEntry(one, at.getTime()))).toBe(canonicalize({ ...one, at: at.toISOString(), version: 1 }));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('damaged values never yield the original entry, and never throw', () => {
  fc.assert(
    fc.property(entry, time, fc.uint8Array({ minLength: 1 }), (one, at, noise) => {
      const { template, values } = splitEntry(one, at.getTime());
      const intact = joinLeaf({ template, values });
      for (const damaged of [Buffer.from(noise), Buffer.concat([values, noise]), values.subarray(0, -1)])
        expect(joinLeaf({ template, values: damaged })).not.toBe(intact);
    }),
    { seed: 2, numRuns: 200 },
  );
});
