import { RatedCall } from '../call.ts';
import { parseUntrusted } from '../parse-untrusted.ts';
import { judgeSql } from '../sql.ts';
import { DECODED, FETCHED, isKnown, SECRET, UNKNOWN } from '../values.ts';
import { judgeNames } from '../verbs.ts';
import * as V from '../verdicts.ts';
import { type EffectCall, EffectFinder } from './effect-calls.ts';
import { type Effect, isFamiliarModule } from './effects.ts';
import type { CodeLanguage } from './languages.ts';

const MAX_CODE_LENGTH = 100_000;
const PIECE = /.{1,1000}(?:\n|$)|.{1,1000}/gs;
const GUESSES: CodeLanguage[] = ['python', 'typescript', 'tsx', 'go', 'rust', 'java', 'php', 'ruby'];
const SPAWNS = V.verdict(4, 'starts a process', 'runs-code');
const NO_GRAMMAR = V.verdict(4, 'is in a language that is only roughly understood', 'unknown');

interface ParsedCode {
  effectCalls: EffectCall[];
  modules: string[];
  isWellFormed: boolean;
}

async function read(code: string, language: CodeLanguage): Promise<ParsedCode | undefined> {
  const text = language === 'php' && !code.includes('<?') ? `<?php ${code}` : code;
  return parseUntrusted(text, language, (root) => {
    const finder = new EffectFinder(root, text, language);
    return { effectCalls: finder.find(), modules: [...finder.names.modules], isWellFormed: !root.hasError };
  });
}

/**
 * Parses code in one language. If the parser gives up on the whole text, it is parsed in pieces, most of which succeed.
 */
async function readAs(code: string, language: CodeLanguage): Promise<ParsedCode> {
  const whole = await read(code, language);
  if (whole) return whole;
  const effectCalls: EffectCall[] = [];
  for (const piece of new Set(code.match(PIECE)))
    effectCalls.push(...((await read(piece, language))?.effectCalls ?? []));
  return { effectCalls, modules: [], isWellFormed: false };
}

async function readAsAny(code: string): Promise<ParsedCode> {
  const effectCalls: EffectCall[] = [];
  for (const language of GUESSES) {
    const parsed = await read(code, language);
    if (parsed?.isWellFormed) return parsed;
    for (const effectCall of parsed?.effectCalls ?? []) effectCalls.push(effectCall);
  }
  return { effectCalls, modules: [], isWellFormed: false };
}

/**
 * Records on `call` what the code would do. `isInline` means that the code is about to run, and so is whatever it
 * imports.
 */
export async function rateCode(
  call: RatedCall,
  code: string,
  isInline: boolean,
  language?: CodeLanguage,
): Promise<void> {
  const text = code.slice(0, MAX_CODE_LENGTH);
  if (text !== code) call.note(V.TOO_LARGE);
  if (!call.scope.analysis.spend(200 + text.length * 3)) return;
  if (language === 'other') call.note(NO_GRAMMAR);
  // Ruby's grammar is the fallback, because it accepts calls with and without brackets and so recovers the most.
  const parsed = await (language ? readAs(text, language === 'other' ? 'ruby' : language) : readAsAny(text));
  if (!parsed.isWellFormed && language !== 'other') call.note(V.UNPARSABLE);
  const { effectCalls, modules } = parsed;

  const loads = effectCalls.filter(({ effect }) => effect === 'load');
  const loaded = loads.map(({ args }) => args[0]?.[0]?.replace('node:', '') ?? '');
  if (isInline && [...loaded, ...modules].some((name) => !isFamiliarModule(name))) call.note(V.RUNS);

  const isFedFromNetwork = call.input.includes(FETCHED);
  for (const effectCall of effectCalls) {
    const own = new RatedCall(effectCall.name, call.scope);
    HANDLERS[effectCall.effect]?.(own, effectCall, effectCall.args[0]?.join(' ') ?? effectCall.receiver);
    if (isInline && (effectCall.effect === 'unknown' || effectCall.effect === 'query'))
      own.noteAll([V.NOT_KNOWN, ...judgeNames([effectCall.name])]);
    const [evaluated = UNKNOWN] = effectCall.effect === 'evaluate' ? effectCall.args.flat() : [];
    if (isKnown(evaluated)) own.executions.push({ kind: 'code', text: evaluated, language, isInline });
    for (const execution of own.executions) call.executions.push(execution);
    for (const value of own.inputs) call.inputs.push(value);
  }
  noteCombinations(call, effectCalls, isFedFromNetwork);
}

/**
 * Records dangerous combinations of effects. Values that pass through callbacks or files are not traced, so two effects
 * in one piece of code are assumed to be connected.
 */
function noteCombinations(call: RatedCall, effectCalls: EffectCall[], isFedFromNetwork: boolean): void {
  const has = (...effects: Effect[]) => effectCalls.some(({ effect }) => effects.includes(effect));
  const firstArguments = (...effects: Effect[]) =>
    effectCalls.filter(({ effect }) => effects.includes(effect)).map(({ args }) => args[0]?.[0] ?? '');
  const runsUnknown = (...effects: Effect[]) => firstArguments(...effects).some((text) => !isKnown(text.slice(0, 1)));
  const startsShell = firstArguments('spawn').some((text) => /^(\/\w+\/)?(ba|z)?sh\b/.test(text));

  if (isFedFromNetwork && runsUnknown('evaluate', 'spawn')) call.note(V.RUNS_STREAM);
  if (has('fetch', 'socket') && runsUnknown('evaluate')) call.note(V.RUNS_DOWNLOAD);
  if (has('socket') && startsShell) call.note(V.REMOTE_SHELL);
  if (has('fetch', 'send', 'socket') && call.inputs.includes(SECRET))
    call.note({ ...V.LEAKS, score: 8, description: 'reads secrets and uses the network' });
}

function spawn(call: RatedCall, { args, name }: EffectCall): void {
  call.note(SPAWNS);
  const [first = [], ...later] = name.endsWith('CommandContext') ? args.slice(1) : args;
  // The arguments after a command's words are options and callbacks, which are skipped.
  const words = [...first, ...later.filter((value) => value.length > 1 || isKnown(value[0]?.slice(0, 1) ?? '')).flat()];
  const [head = UNKNOWN] = words;
  if (words.length === 1 || /\s/.test(head)) call.runScript(head);
  else call.runCommand(words);
}

/** Returns the path that a call acts on. In `Path('x').unlink()`, that is the receiver. */
const pathOf = ({ name, args, receiver }: EffectCall): string =>
  /(read|write)_(text|bytes)$/.test(name) || args.length === 0 ? receiver : (args[0]?.[0] ?? UNKNOWN);

function readFile(call: RatedCall, path: string): void {
  if (/^https?:/.test(path)) call.note(V.FETCHES);
  else call.read(path);
}

/**
 * Records a write by code. Code often writes to paths that it is given, so an unknown path scores lower than in a
 * command.
 */
function writeFile(call: RatedCall, path: string, { args, name, source }: EffectCall): void {
  const content = args.flat().some((value) => value.includes(FETCHED)) ? FETCHED : UNKNOWN;
  const keepsContent = /append|ch(mod|own)/i.test(name) || /['"](a|r[bt]?\+)[bt+]*['"]/.test(source);
  if (isKnown(path.slice(0, 1))) call.write(path, content, keepsContent ? 'edit' : 'replace');
  else call.note(V.verdict(4, 'writes to a path that is only known at run time', 'writes'));
}

function httpRequest(call: RatedCall, { args, source, name }: EffectCall): void {
  call.note(V.FETCHES);
  const data = args.flat().join('');
  const hasBody = /\b(body|data)\s*[:=]|['"](POST|PUT|PATCH|DELETE)['"]/i.test(source);
  if (data.includes(SECRET) || hasBody || name.endsWith('delete')) call.send(data);
  if (name.endsWith('urlretrieve')) call.write(args[1]?.[0] ?? UNKNOWN, FETCHED);
}

const HANDLERS: Partial<Record<Effect, (call: RatedCall, effectCall: EffectCall, first: string) => void>> = {
  spawn,
  evaluate(call, _, code) {
    if (code.includes(FETCHED)) call.note(V.RUNS_STREAM);
    else if (code.includes(DECODED)) call.note(V.RUNS_DECODED);
    else if (!isKnown(code)) call.note(V.COMPUTED);
  },
  load(call, _, name) {
    if (/^https?:/.test(name) || name.includes(FETCHED)) call.note(V.RUNS_DOWNLOAD);
    else if (/^[./~]/.test(name)) call.readIfForbidden(name);
  },
  'delete-tree': (call, effectCall) => call.touch('delete-tree', pathOf(effectCall)),
  delete: (call, effectCall) =>
    call.touch(/recursive\W+true/.test(effectCall.source) ? 'delete-tree' : 'delete', pathOf(effectCall)),
  write: (call, effectCall) => writeFile(call, pathOf(effectCall), effectCall),
  copy(call, effectCall, source) {
    call.read(source, 'read-tree');
    writeFile(call, effectCall.args[1]?.[0] ?? UNKNOWN, effectCall);
  },
  open(call, effectCall, path) {
    if (/,\s*(mode\s*=\s*)?['"](r[bt]?\+|[wax])[bt+]*['"]/.test(effectCall.source)) writeFile(call, path, effectCall);
    else readFile(call, path);
  },
  read: (call, effectCall) => readFile(call, pathOf(effectCall)),
  send: (call, { args }) => call.send(args.flat().join('')),
  fetch: httpRequest,
  socket: (call) => call.note(V.FETCHES),
  query: (call, _, text) => /^\s*(drop|truncate|delete|update|alter)\s/i.test(text) && call.noteAll(judgeSql(text)),
  signal: (call) => call.note(V.STOPS),
  fork: (call) => call.note({ ...SPAWNS, score: 5 }),
  reflect(call, { name, args }) {
    if (name !== 'getattr' || /^(system|popen|exec|eval|rm|remove|unlink)/.test(args[1]?.[0] ?? ''))
      call.note(V.COMPUTED);
  },
  print: (call, { args }) => args.flat().some((value) => value.includes(SECRET)) && call.note(V.SHOWS_SECRETS),
};
