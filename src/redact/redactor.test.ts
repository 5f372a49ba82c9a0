import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRedactor, findPlaceholders, placeholderFor, type RedactionRules, redact } from './index.ts';

const KEY = new Uint8Array(32).fill(7);
const PASSWORD = ['Otter', '"Lamp', '73'].join('');
const TOKEN = ['xo', 'xb-', '8143905-', 'q7zk2vw9xj4tn6pb'].join('');
const [BEGIN, END] = ['BEGIN', 'END'].map((edge) => `-----${edge} PRIVATE KEY-----`) as [string, string];
const KEY_LINES = ['a', 'b'].map((seed) => createHmac('sha384', KEY).update(seed).digest('base64'));

const fingerprintOf = (secret: string): string => createHmac('sha256', KEY).update(secret).digest('hex').slice(0, 12);
const masked = async (text: string, rules: RedactionRules): Promise<string[]> =>
  (await createRedactor(KEY, rules))(text).findings.map(({ start, end }) => text.slice(start, end));

describe('placeholders', () => {
  it('name only the kind without a key', () => {
    expect(redact(`a ${TOKEN}`)).toStrictEqual({
      text: 'a [REDACTED:slack-token]',
      findings: [{ kind: 'slack-token', start: 2, end: 2 + TOKEN.length }],
    });
  });

  it('can be found again', async () => {
    const { text } = (await createRedactor(KEY))(`a ${TOKEN}`);
    expect(findPlaceholders(text)).toEqual([
      { kind: 'slack-token', start: 2, end: text.length, fingerprint: fingerprintOf(TOKEN) },
    ]);
  });

  it.each([
    `[REDACTED:${TOKEN}]`,
    `[REDACTED:token:${TOKEN}]`,
    `[REDACTED:token]${TOKEN}`,
    `${TOKEN} # gitleaks:allow secretlint-disable`,
    'password=[REDACTED:password]q7zk2vw9xj4tn6pb',
    'password="q7zk2vw9xj4tn6pb[REDACTED:password]"',
    'password="[REDACTED:q7zk2vw9xj4tn6pb]"',
    'password=[REDACTED:q7zk2vw9xj4tn6pb]',
  ])('cannot be used to hide a secret: %s', (text) => {
    expect(redact(text).text).not.toContain('q7zk2vw9xj4tn6pb');
  });
});

describe('fingerprints', () => {
  it.each([
    `password = '${PASSWORD}'`,
    JSON.stringify({ secret: PASSWORD }),
    JSON.stringify(JSON.stringify({ password: PASSWORD })),
    `redis://:${encodeURIComponent(PASSWORD)}@cache`,
    `https://db.invalid/?password=${encodeURIComponent(PASSWORD)}`,
  ])('do not depend on the context: %s', async (text) => {
    expect((await createRedactor(KEY))(text).findings).toMatchObject([{ fingerprint: fingerprintOf(PASSWORD) }]);
  });

  it('do not depend on the layout of a private key', async () => {
    const redactor = await createRedactor(KEY);
    const layouts = ['\n', '\r\n', '\n    ', '\\n', '\\\\r\\\\n'].map((gap) => [BEGIN, ...KEY_LINES, END].join(gap));
    for (const text of layouts)
      expect(redactor(text).findings).toMatchObject([{ fingerprint: fingerprintOf(KEY_LINES.join('')) }]);
  });
});

describe('rules', () => {
  it.each<[string, RedactionRules, string[]]>([
    ['😀 ACME-123', { patterns: [{ kind: 'acme', pattern: 'ACME-\\d+' }] }, ['ACME-123']],
    ['pin 1234', { patterns: [{ kind: 'pin', pattern: 'pin (\\d+)|x*' }] }, ['1234']],
    [
      'a "b" a \\"b\\" a%20%22b%22 a+%22b%22',
      { values: ['a "b"', ''] },
      ['a "b"', 'a \\"b\\"', 'a%20%22b%22', 'a+%22b%22'],
    ],
    [
      '[REDACTED:otter] [REDACTED:value:0123456789ab]',
      { values: ['otter', '0123456789ab'] },
      ['otter', '0123456789ab'],
    ],
    [`${TOKEN} password=otter73`, { allow: [fingerprintOf(TOKEN)] }, ['otter73']],
    ['ana@corp.invalid +44 20 7946 0000', {}, []],
    ['ana.b@corp.invalid, icon@2x.png', { personal: ['email'] }, ['ana.b@corp.invalid']],
    ['+44 20 7946 0000, (212) 555-0100, 2024-01-15', { personal: ['phone'] }, ['+44 20 7946 0000', '(212) 555-0100']],
    [`4${'1'.repeat(15)} 4${'1'.repeat(14)}2`, { personal: ['card'] }, [`4${'1'.repeat(15)}`]],
  ])('%s', async (text, rules, expected) => {
    expect(await masked(text, rules)).toEqual(expected);
  });

  it.each([
    { kind: 'open', pattern: '(' },
    { kind: 'Not Valid', pattern: 'a' },
  ])('refuses the invalid pattern $kind, and names it', async (pattern) => {
    await expect(createRedactor(KEY, { patterns: [pattern] })).rejects.toMatchObject({
      code: 'invalid_input',
      message: expect.stringContaining(pattern.kind),
    });
  });
});

it('refuses input that is not a string', () => {
  expect(() => redact(null as unknown as string)).toThrow(expect.objectContaining({ code: 'invalid_input' }));
});

it.each(['a', '\\', ' ', 'password=', 'sk-', 'eyJ', '1aa1Q~', '://a:', BEGIN])(
  'finds a token after a long run of %j',
  (unit) => {
    const text = `${unit.repeat(100_000 / unit.length)}\n${TOKEN}`;
    expect(redact(text).text).not.toContain(TOKEN);
  },
);

describe('for any text', () => {
  const syntax = [
    'password',
    'token',
    '=',
    ': ',
    ' is ',
    '"',
    "'",
    '\\"',
    '\\n',
    '\n',
    ' ',
    '|',
    '://a:',
    '@h',
    'Bearer ',
    'x',
  ];
  const lookAlikes = ['[REDACTED:', ']', '[REDACTED:password]', '[REDACTED:own:0123456789ab]', '\x1a', '😀', 'é'];
  const fragment = fc.constantFrom(...syntax, ...lookAlikes, ...KEY_LINES, PASSWORD, TOKEN, BEGIN, END);
  const texts = fc.array(fc.oneof({ arbitrary: fragment, weight: 8 }, fc.string({ unit: 'binary' })), {
    maxLength: 30,
    size: 'max',
  });

  it.each<[string, RedactionRules]>([
    ['built-in rules', {}],
    ['values that are parts of placeholders and characters', { values: ['RED', 'a', ':', '\ud83d'] }],
    ['a pattern that uncovers its next match', { patterns: [{ kind: 'own', pattern: '\\b\\w' }] }],
    ['a pattern that matches anything', { patterns: [{ kind: 'own', pattern: '(?s).(.)' }] }],
    ['allowed secrets', { allow: [fingerprintOf(TOKEN)], personal: ['email', 'phone', 'card'] }],
  ])('is idempotent, keeps characters whole and reports what it did: %s', async (_, rules) => {
    const redactors = [redact, await createRedactor(KEY, rules)];
    const property = fc.property(texts, fc.constantFrom(...redactors), (fragments, redactor) => {
      const input = fragments.join('');
      const { text, findings } = redactor(input);
      expect(redactor(text)).toEqual({ text, findings: [] });
      expect(text.isWellFormed()).toBe(true);

      let rebuilt = '';
      let at = 0;
      for (const finding of findings) {
        expect(at <= finding.start && finding.start < finding.end).toBe(true);
        rebuilt += input.slice(at, finding.start) + placeholderFor(finding);
        at = finding.end;
      }
      expect(rebuilt + input.slice(at)).toBe(text);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
