import { Call } from '../call.ts';
import { judgeSql } from '../sql.ts';
import { DECODED, FETCHED, isKnown, SECRET, UNKNOWN } from '../values.ts';
import { judgeNames } from '../verbs.ts';
import * as V from '../verdicts.ts';
import { parseWarily } from '../wary-parse.ts';
import { type Effect, isFamiliarModule } from './effects.ts';
import type { Language } from './languages.ts';
import { type Use, UseFinder } from './uses.ts';

const LONGEST_CODE = 100_000;
const PIECE = /.{1,1000}(?:\n|$)|.{1,1000}/gs;
const GUESSES: Language[] = ['python', 'typescript', 'tsx', 'go', 'rust', 'java', 'php', 'ruby'];
const SPAWNS = V.verdict(4, 'starts a process', 'runs-code');
const NO_GRAMMAR = V.verdict(4, 'is in a language that is only roughly understood', 'unknown');

interface Reading {
  uses: Use[];
  modules: string[];
  isSound: boolean;
}

async function read(code: string, language: Language): Promise<Reading | undefined> {
  const text = language === 'php' && !code.includes('<?') ? `<?php ${code}` : code;
  return parseWarily(text, language, (root) => {
    const finder = new UseFinder(root, text, language);
    return { uses: finder.find(), modules: [...finder.names.modules], isSound: !root.hasError };
  });
}

/**
 * Parses code in one language. If the parser gives up on the whole text, it is parsed in pieces, most of which succeed.
 */
async function readAs(code: string, language: Language): Promise<Reading> {
  const whole = await read(code, language);
  if (whole) return whole;
  const uses: Use[] = [];
  for (const piece of new Set(code.match(PIECE))) uses.push(...((await read(piece, language))?.uses ?? []));
  return { uses, modules: [], isSound: false };
}

async function readAsAny(code: string): Promise<Reading> {
  const uses: Use[] = [];
  for (const language of GUESSES) {
    const reading = await read(code, language);
    if (reading?.isSound) return reading;
    for (const use of reading?.uses ?? []) uses.push(use);
  }
  return { uses, modules: [], isSound: false };
}

/**
 * Records on `call` what the code would do. `isInline` means that the code is about to run, and so is whatever it
 * imports.
 */
export async function rateCode(call: Call, code: string, isInline: boolean, language?: Language): Promise<void> {
  const text = code.slice(0, LONGEST_CODE);
  if (text !== code) call.note(V.TOO_LARGE);
  if (!call.scope.assessment.spend(200 + text.length * 3)) return;
  if (language === 'other') call.note(NO_GRAMMAR);
  // Ruby's grammar is the fallback, because it accepts calls with and without brackets and so recovers the most.
  const reading = await (language ? readAs(text, language === 'other' ? 'ruby' : language) : readAsAny(text));
  if (!reading.isSound && language !== 'other') call.note(V.UNPARSABLE);
  const { uses, modules } = reading;

  const loads = uses.filter(({ effect }) => effect === 'load');
  const loaded = loads.map(({ args }) => args[0]?.[0]?.replace('node:', '') ?? '');
  if (isInline && [...loaded, ...modules].some((name) => !isFamiliarModule(name))) call.note(V.RUNS);

  const isFedFromNetwork = call.input.includes(FETCHED);
  for (const use of uses) {
    const own = new Call(use.name, call.scope);
    HANDLERS[use.effect]?.(own, use, use.args[0]?.join(' ') ?? use.receiver);
    if (isInline && (use.effect === 'unknown' || use.effect === 'query'))
      own.noteAll([V.NOT_KNOWN, ...judgeNames([use.name])]);
    const [evaluated = UNKNOWN] = use.effect === 'evaluate' ? use.args.flat() : [];
    if (isKnown(evaluated)) own.jobs.push({ kind: 'code', text: evaluated, language, isInline });
    for (const job of own.jobs) call.jobs.push(job);
    for (const value of own.intake) call.intake.push(value);
  }
  noteCombinations(call, uses, isFedFromNetwork);
}

/**
 * Records dangerous combinations of effects. Values that pass through callbacks or files are not traced, so two effects
 * in one piece of code are assumed to be connected.
 */
function noteCombinations(call: Call, uses: Use[], isFedFromNetwork: boolean): void {
  const has = (...effects: Effect[]) => uses.some(({ effect }) => effects.includes(effect));
  const firstArguments = (...effects: Effect[]) =>
    uses.filter(({ effect }) => effects.includes(effect)).map(({ args }) => args[0]?.[0] ?? '');
  const runsUnknown = (...effects: Effect[]) => firstArguments(...effects).some((text) => !isKnown(text.slice(0, 1)));
  const startsShell = firstArguments('spawn').some((text) => /^(\/\w+\/)?(ba|z)?sh\b/.test(text));

  if (isFedFromNetwork && runsUnknown('evaluate', 'spawn')) call.note(V.RUNS_STREAM);
  if (has('fetch', 'socket') && runsUnknown('evaluate')) call.note(V.RUNS_DOWNLOAD);
  if (has('socket') && startsShell) call.note(V.REMOTE_SHELL);
  if (has('fetch', 'send', 'socket') && call.intake.includes(SECRET))
    call.note({ ...V.LEAKS, score: 8, does: 'reads secrets and uses the network' });
}

function spawn(call: Call, { args, name }: Use): void {
  call.note(SPAWNS);
  const [first = [], ...later] = name.endsWith('CommandContext') ? args.slice(1) : args;
  // The arguments after a command's words are options and callbacks, which are skipped.
  const words = [...first, ...later.filter((value) => value.length > 1 || isKnown(value[0]?.slice(0, 1) ?? '')).flat()];
  const [head = UNKNOWN] = words;
  if (words.length === 1 || /\s/.test(head)) call.runScript(head);
  else call.runCommand(words);
}

/** Returns the path that a call acts on. In `Path('x').unlink()`, that is the receiver. */
const pathOf = ({ name, args, receiver }: Use): string =>
  /(read|write)_(text|bytes)$/.test(name) || args.length === 0 ? receiver : (args[0]?.[0] ?? UNKNOWN);

function readFile(call: Call, path: string): void {
  if (/^https?:/.test(path)) call.note(V.FETCHES);
  else call.read(path);
}

/**
 * Records a write by code. Code often writes to paths that it is given, so an unknown path scores lower than in a
 * command.
 */
function writeFile(call: Call, path: string, { args, name, source }: Use): void {
  const content = args.flat().some((value) => value.includes(FETCHED)) ? FETCHED : UNKNOWN;
  const keepsContent = /append|ch(mod|own)/i.test(name) || /['"](a|r[bt]?\+)[bt+]*['"]/.test(source);
  if (isKnown(path.slice(0, 1))) call.write(path, content, keepsContent ? 'edit' : 'replace');
  else call.note(V.verdict(4, 'writes to a path that is only known at run time', 'writes'));
}

function request(call: Call, { args, source, name }: Use): void {
  call.note(V.FETCHES);
  const data = args.flat().join('');
  const hasBody = /\b(body|data)\s*[:=]|['"](POST|PUT|PATCH|DELETE)['"]/i.test(source);
  if (data.includes(SECRET) || hasBody || name.endsWith('delete')) call.send(data);
  if (name.endsWith('urlretrieve')) call.write(args[1]?.[0] ?? UNKNOWN, FETCHED);
}

const HANDLERS: Partial<Record<Effect, (call: Call, use: Use, first: string) => void>> = {
  spawn,
  evaluate(call, _, code) {
    if (code.includes(FETCHED)) call.note(V.RUNS_STREAM);
    else if (code.includes(DECODED)) call.note(V.RUNS_DECODED);
    else if (!isKnown(code)) call.note(V.COMPUTED);
  },
  load(call, _, name) {
    if (/^https?:/.test(name) || name.includes(FETCHED)) call.note(V.RUNS_DOWNLOAD);
    else if (/^[./~]/.test(name)) call.mention(name);
  },
  'delete-tree': (call, use) => call.touch('delete-tree', pathOf(use)),
  delete: (call, use) => call.touch(/recursive\W+true/.test(use.source) ? 'delete-tree' : 'delete', pathOf(use)),
  write: (call, use) => writeFile(call, pathOf(use), use),
  copy(call, use, source) {
    call.read(source, 'read-tree');
    writeFile(call, use.args[1]?.[0] ?? UNKNOWN, use);
  },
  open(call, use, path) {
    if (/,\s*(mode\s*=\s*)?['"](r[bt]?\+|[wax])[bt+]*['"]/.test(use.source)) writeFile(call, path, use);
    else readFile(call, path);
  },
  read: (call, use) => readFile(call, pathOf(use)),
  send: (call, { args }) => call.send(args.flat().join('')),
  fetch: request,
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
