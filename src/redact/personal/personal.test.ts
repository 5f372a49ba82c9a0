import { expect, it } from 'vitest';
import { PERSONAL_KINDS, type PersonalKind } from '../../base/index.ts';
import { createRedactor, redact } from '../index.ts';

const KEY = new Uint8Array(32);

async function maskedIn(text: string, kind: PersonalKind): Promise<string[]> {
  const { findings } = (await createRedactor(KEY, { personal: [kind] }))(text);
  return findings.map(({ start, end }) => text.slice(start, end));
}

// The numbers are made up, or are the usual examples for their schemes.
it.each<[PersonalKind, string, string]>([
  ['email', 'to §.', 'ana@müller.invalid'],
  ['email', 'to §.', 'ana@xn--e1afmkfd.xn--p1ai'],
  ['email', 'to § now', 'संपर्क@उदाहरण.भारत'],
  ['phone', 'call § 2024 times', '+44 20 7946 0000'],
  ['phone', 'call §.', '+55 (11) 91234-5678'],
  ['phone', 'call §.', '030 23125 123'],
  ['phone', 'call §.', '01 99 00 12 34'],
  ['phone', 'Teléfono: §', '612 345 678'],
  ['iban', 'pay § from now', 'DE89 3704 0044 0532 0130 00'],
  ['iban', '"iban":"§"', 'GB82WEST12345698765432'],
  ['ssn', 'her number is §.', '536-90-4399'],
  ['ssn', 'ssn: §', '536904399'],
  ['national-id', 'cliente §', '390.533.447-05'],
  ['national-id', 'DNI §', '12345678Z'],
  ['national-id', 'PESEL: §', '44051401359'],
  ['national-id', '"bsn": "§"', '111222333'],
  ['national-id', 'id §', '11010519491231002X'],
  ['ip', 'from §:8080', '203.0.113.7'],
  ['ip', 'from [§]:443', '2001:db8::8a2e:370:7334'],
])('masks %s in %j only when asked: %s', async (kind, template, value) => {
  const text = template.replace('§', value);
  expect(await maskedIn(text, kind)).toEqual([value]);
  expect(redact(text).findings).toEqual([]);
});

it.each<[PersonalKind, string]>([
  ['phone', 'on 01.02.2024 10:30, id 1700000000, +1 234, 0.123456789'],
  ['iban', 'DE89 3704 0044 0532 0130 01'],
  ['ssn', '000-12-3456, 666-12-3456, order 536904399'],
  ['national-id', '390.533.447-06, 12345678A, order 44051401359'],
  ['ip', '127.0.0.1 0.0.0.0 255.255.255.0 1.2.3.400 1.3.6.1.4.1 version 1.2.3.4 12:30:45 std::bad a::b ::1'],
])('finds no %s in %j', async (kind, text) => expect(await maskedIn(text, kind)).toEqual([]));

it('gives a number one fingerprint however it is grouped, and leaves its own placeholders alone', async () => {
  const redactor = await createRedactor(KEY, { personal: PERSONAL_KINDS });
  const { text } = redactor('DE89 3704 0044 0532 0130 00');
  expect(redactor('DE89370400440532013000').text).toBe(text);
  expect(redactor(text)).toEqual({ text, findings: [] });
});

it('lists the valid kinds when it is given an unknown one', async () => {
  await expect(createRedactor(KEY, { personal: ['shoe-size' as PersonalKind] })).rejects.toMatchObject({
    code: 'invalid_input',
    hint: expect.stringContaining('iban'),
  });
});
