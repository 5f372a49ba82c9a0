import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { canonicalJson } from '../../src/base/index.ts';
import { verifyPack } from '../../src/index.ts';

// The verifier in clients/python passes the same vectors.
const read = (name) => readFileSync(new URL(`../fixtures/pack-vectors/${name}`, import.meta.url), 'utf8');

it.each(JSON.parse(read('verdicts.json')))(
  'returns the expected verdict for $file',
  async ({ file, key, ok, step }) => {
    const verdict = await verifyPack(read(file), { key }).catch((error) => {
      // A file that is not JSON is invalid input, and not a changed pack.
      expect([step, error.code]).toEqual([1, 'invalid_input']);
      return { ok: false };
    });
    expect(verdict).toMatchObject({ ok });
  },
);

it.each(JSON.parse(read('canonical.json')))('writes $json in its canonical form', ({ json, canonical }) => {
  expect(canonicalJson(JSON.parse(json))).toBe(canonical);
});
