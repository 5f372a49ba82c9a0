import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countTerms, parseSpans } from '../src/base/index.ts';
import { DocketError, redact, verifyLedgerExport, verifyPack } from '../src/index.ts';
import { routeOf } from '../src/interception/index.ts';
import { ReplyReader } from '../src/interception/reply/reply-reader.ts';
import { splitRequest } from '../src/interception/request/split-request.ts';
import { transcriptsInText } from '../src/sessions/index.ts';
import { ServerSentEvents } from '../src/surfaces/gateway/framing/server-sent-events.ts';
import { setUp } from './support/docket.ts';
import { WIRE } from './support/model.ts';
import { converse, toolUse, user } from './support/sessions.ts';

const SETTINGS = {
  seed: Number(process.env.DOCKET_FUZZ_SEED ?? 12),
  numRuns: Number(process.env.DOCKET_FUZZ_RUNS ?? 300),
};

const assertForAll = (arbitrary, check) =>
  fc.assert(
    fc.asyncProperty(arbitrary, async (value) => void (await check(value))),
    SETTINGS,
  );

/** Runs `work`, and fails the test if it throws anything but a DocketError for an expected problem. */
async function refusesCleanly(work) {
  try {
    return await work();
  } catch (error) {
    expect(error).toBeInstanceOf(DocketError);
    expect(error.code).not.toBe('internal_error');
  }
}

const pathsIn = (value) =>
  typeof value === 'object' && value
    ? [[], ...Object.entries(value).flatMap(([key, inner]) => pathsIn(inner).map((path) => [key, ...path]))]
    : [[]];

/** Generates a valid document with one value replaced at random, which reaches more code than random input does. */
const mutated = (document) =>
  fc
    .tuple(fc.constantFrom(...pathsIn(document)), fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }))
    .map(([path, value]) => {
      const holder = { root: structuredClone(document) };
      ['root', ...path].slice(0, -1).reduce((inner, key) => inner[key], holder)[path.at(-1) ?? 'root'] = value;
      return holder.root;
    });

const PIECES = [
  'password',
  'token',
  '=',
  ': ',
  '"',
  "'",
  '\\',
  '\n',
  '  ',
  '://',
  '@',
  '{',
  '[',
  '(',
  '-----BEGIN ',
  'Bearer ',
  '[REDACTED:',
  '\u001b[',
  '\ud800',
  'é',
  '漢',
];
const noise = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary', maxLength: 12 })), { maxLength: 60 })
  .map((pieces) => pieces.join(''));

it('redaction is idempotent, and search terms are never empty, for any text', () =>
  assertForAll(noise, (text) => {
    const once = redact(text).text;
    expect(redact(once).text).toBe(once);
    expect(countTerms(text).has('')).toBe(false);
  }));

it('parseSpans finds the same values as JSON.parse', () =>
  assertForAll(
    fc.tuple(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom('', '\t', '\r\n ')),
    ([value, indent]) => {
      const json = JSON.stringify(value, null, indent);
      const read = ({ start, end, items, members }) =>
        items?.map(read) ??
        (members
          ? Object.fromEntries(members.map(({ key, value }) => [key.text, read(value)]))
          : JSON.parse(json.slice(start, end)));
      expect(JSON.stringify(read(parseSpans(json)))).toBe(JSON.stringify(value));
    },
  ));

it('a request splits into valid JSON pieces only if it is valid JSON, so no text between pieces escapes scanning', () => {
  const json = JSON.stringify({ model: 'm', messages: [user('a"]'), 1, [null]], 'Odd key': { a: true } });
  const edits = fc.array(fc.tuple(fc.nat(json.length), fc.nat(2), fc.constantFrom(...'{}[]",:\\ a1', '')), {
    maxLength: 3,
  });
  return assertForAll(edits, async (all) => {
    const bytes = Buffer.from(
      all.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), json),
    );
    const isJson = (part) =>
      Promise.resolve()
        .then(() => JSON.parse(part))
        .then(
          () => true,
          () => false,
        );
    const pieces = await refusesCleanly(() => splitRequest(bytes, 'messages', () => undefined));
    const isAccepted =
      pieces !== undefined &&
      !(await Promise.all(pieces.map(({ start, end }) => isJson(bytes.subarray(start, end))))).includes(false);
    expect(isAccepted).toBe((await isJson(bytes)) && bytes.toString().trimStart().startsWith('{'));
  });
});

it.each(Object.keys(WIRE))('a stream of %s with any field changed passes unchanged', (path) => {
  const events = WIRE[path]({ text: 'Hello', calls: [['Write', { a: 1 }]] })
    .events.flatMap((event) => /data: (\{.*)/.exec(event)?.[1] ?? [])
    .map((json) => JSON.parse(json));
  const reviewer = {
    holdsCalls: true,
    holdsText: () => false,
    reviewCall: async (call) => ({ arguments: call.arguments }),
    reviewText: async (text) => text,
  };
  return assertForAll(mutated(events), async (changed) => {
    const stream = [changed]
      .flat()
      .map((data) => `data: ${JSON.stringify(data)}\n\n`)
      .join('');
    const reader = new ReplyReader(routeOf(path).protocol, reviewer);
    const passed = [];
    for (const event of new ServerSentEvents().push(Buffer.from(stream))) passed.push(...(await reader.take(event)));
    expect([...passed, ...(await reader.end())].join('')).toBe(stream);
  });
});

it('a transcript with any field changed is read or refused without a crash', () => {
  const call = {
    role: 'assistant',
    content: [{ type: 'tool_use', id: 'a', name: 'b', input: {} }],
    tool_calls: [{ id: 'c', function: { name: 'd', arguments: '{}' } }],
  };
  const transcript = {
    system: 'Hi',
    messages: [user('Hi', { created_at: 1 }), call, user([{ type: 'tool_result', tool_use_id: 'a', content: 'x' }])],
  };
  return assertForAll(mutated(transcript), (changed) =>
    refusesCleanly(() => transcriptsInText(JSON.stringify(changed), 'import')),
  );
});

it('a memory export, a pack or a ledger export with any field changed causes no crash', async () => {
  const { owner, docket } = await setUp({ config: { durability: 'normal' } });
  await owner.memory.commit({
    edits: [
      { op: 'insert', content: 'Tea', key: 'drink' },
      { op: 'replace', block: 'mission', content: 'Ship' },
    ],
  });
  const { document } = await owner.sessions.export(await converse(owner, [user('Hi'), ...toolUse('a', 'b', 'c')]));
  const parsed = (text) =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const lines = (values) =>
    [values]
      .flat()
      .map((value) => JSON.stringify(value))
      .join('\n');
  let ledger = '';
  for await (const line of await owner.ledger.export()) ledger += line;

  await assertForAll(mutated(document), (changed) => refusesCleanly(() => verifyPack(JSON.stringify(changed))));
  await assertForAll(mutated(parsed(ledger)), (changed) => refusesCleanly(() => verifyLedgerExport(lines(changed))));
  let count = 0;
  await assertForAll(mutated(parsed(await owner.memory.export())), async (changed) => {
    const { code = 'none' } = await docket
      .as({ profile: `fuzz-${count++}`, role: 'owner' })
      .memory.import(lines(changed))
      .catch((error) => error);
    expect(code).not.toMatch(/internal_error|storage_error/);
  });
});
