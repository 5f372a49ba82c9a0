import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../base/index.ts';
import { type CallEffects, effectsOfToolCall, type NestedCall, readToolScript } from '../../guard/index.ts';
import { escapeForJavaScript, escapeForPatch, shellEscapesOf } from './escapes.ts';

/** Where a call writes a mark, which is a unique word that replaces a placeholder. */
export type MarkDestination =
  | {
      /** The only file that the mark is written to. */
      path: string;
      /**
       * Returns the text to put in the call so that the file gets exactly `value`, or undefined if that cannot be
       * proven.
       */
      encode(value: string): Promise<string | undefined>;
    }
  | 'tool_not_listed'
  /** The mark appears only in the model's description of the call. */
  | 'comment';

const PATCH_SECTION = /^(?=\*\*\* (?:Add|Update|Delete) File: )/m;
const COMMENT_FIELDS = ['description', 'justification', 'explanation', 'instruction'];
/** Matches values that mean the same to a shell with or without quotes. */
const PLAIN_WORD = /^[\w.+/=@:-]+$/;
/** Each check parses the command again, so a command with more marks than this is not traced. */
const MAX_MARKS_IN_COMMAND = 100;
/** The guard's tags for effects that change no file. */
const HARMLESS_TAGS = new Set(['reads', 'network', 'sends-data', 'secrets', 'forbidden-path', 'outside-project']);

const stringsOf = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(Object(value)).flatMap(stringsOf);

function replacing(value: unknown, mark: string, text: string): unknown {
  if (typeof value === 'string') return value.replace(mark, () => text);
  if (Array.isArray(value)) return value.map((item) => replacing(item, mark, text));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, replacing(inner, mark, text)]));
}

/**
 * Traces each mark, which occurs once in a call's arguments, to the file that it is written to. A mark has no entry if
 * it goes anywhere else or its destination is unknown. `allowedTools` limits the tools by their exact names.
 */
export async function findWrites(
  call: NestedCall,
  marks: readonly string[],
  allowedTools: readonly string[] | undefined,
): Promise<Map<string, MarkDestination>> {
  const script = await readToolScript(call.name, call.arguments);
  if (script) return script.isComplete ? writesOfScript(call, script.calls, marks, allowedTools) : new Map();

  const effects = await effectsOfToolCall(call.name, call.arguments);
  // By default an MCP server's tool is not allowed, whatever its name, because it may write on any machine.
  const isAllowed = allowedTools?.includes(call.name) ?? (effects.isRecognised && !/^mcp_|__/.test(call.name));
  const comments = COMMENT_FIELDS.flatMap((name) => stringsOf(Object(call.arguments)[name] ?? []));
  const writes = new Map<string, MarkDestination>();
  for (const mark of marks) {
    const write = isAllowed ? await writeOf(call, effects, mark, marks.length) : 'tool_not_listed';
    if (effects.isRecognised && comments.some((text) => text.includes(mark))) writes.set(mark, 'comment');
    else if (write) writes.set(mark, write);
  }
  return writes;
}

async function writeOf(
  call: NestedCall,
  effects: CallEffects,
  mark: string,
  marks: number,
): Promise<MarkDestination | undefined> {
  const text = stringsOf(call.arguments).find((each) => each.includes(mark)) ?? '';
  const [only, ...others] = effects.writes;
  if (only === undefined || effects.writes.some((path) => path.includes(mark))) return undefined;
  if (effects.runs && (effects.tags.has('network') || marks > MAX_MARKS_IN_COMMAND)) return undefined;

  const isPatch = effects.runs ? isInQuotedPatch(text, mark) : /patch/i.test(call.name) || PATCH_SECTION.test(text);
  if (effects.runs && !isPatch) return writeOfCommand(call, effects, mark);
  const section = text.split(PATCH_SECTION).find((part) => part.includes(mark));
  const paths =
    others.length > 0 && isPatch ? (await effectsOfToolCall('apply_patch', section)).writes : effects.writes;
  const [path] = paths;
  if (path === undefined || paths.length > 1 || !effects.writes.includes(path)) return undefined;
  return { path, encode: async (value) => (isPatch ? escapeForPatch(value, text, text.indexOf(mark)) : value) };
}

/** Checks whether the mark is in a quoted here-document, which the shell passes to `apply_patch` without expansion. */
function isInQuotedPatch(command: string, mark: string): boolean {
  const before = command.slice(0, command.indexOf(mark));
  const [opening = '', end] = [...before.matchAll(/\bapply_patch\s*<<\s*['"](\w+)['"]\n/g)].at(-1) ?? [];
  return end !== undefined && !before.slice(before.lastIndexOf(opening)).includes(`\n${end}\n`);
}

/**
 * Traces a mark through a shell command. An escaped value is verified by analysing the command again with it: only the
 * content of that one file may differ.
 */
function writeOfCommand(
  { name, arguments: args }: NestedCall,
  effects: CallEffects,
  mark: string,
): MarkDestination | undefined {
  const [holder, ...others] = [...effects.contents].filter(([, content]) => content.includes(mark));
  if (!holder || others.length > 0) return undefined;
  const [path, content] = holder;
  const encode = async (value: string) => {
    if (PLAIN_WORD.test(value)) return value;
    // A value with a backslash or a percent sign is not restored into `echo` or `printf`, because shells differ in how
    // those commands treat them.
    if (/[\\%]/.test(value) && stringsOf(args).some((text) => /\b(echo|printf)\b/.test(text))) return undefined;
    const expected = {
      ...effects,
      contents: new Map(effects.contents).set(
        path,
        content.replaceAll(mark, () => value),
      ),
    };
    for (const encoded of shellEscapesOf(value))
      if (isDeepStrictEqual(await effectsOfToolCall(name, replacing(args, mark, encoded)), expected)) return encoded;
    return undefined;
  };
  return { path, encode };
}

async function writesOfScript(
  { name, arguments: args }: NestedCall,
  calls: readonly NestedCall[],
  marks: readonly string[],
  allowedTools: readonly string[] | undefined,
): Promise<Map<string, MarkDestination>> {
  const holds = (call: NestedCall, mark: string) => stringsOf(call.arguments).some((text) => text.includes(mark));
  const writes = new Map<string, MarkDestination>();
  for (const call of calls) {
    const own = marks.filter((mark) => calls.every((other) => holds(other, mark) === (other === call)));
    for (const [mark, write] of own.length > 0 ? await findWrites(call, own, allowedTools) : []) {
      const encode = async (value: string) => {
        const inner = typeof write === 'string' ? undefined : await write.encode(value);
        for (const encoded of inner === undefined ? [] : [escapeForJavaScript(inner), inner]) {
          const script = await readToolScript(name, replacing(args, mark, encoded));
          if (script?.isComplete && isDeepStrictEqual(script.calls, replacing(calls, mark, inner ?? '')))
            return encoded;
        }
        return undefined;
      };
      writes.set(mark, typeof write === 'string' ? write : { path: write.path, encode });
    }
  }
  return writes;
}

/**
 * Checks whether a call that contains a placeholder could write it to a file or a setting. A command that the guard
 * cannot analyse could. A tool that is known only by its name counts if the name suggests a write and a secret is
 * involved.
 */
export function mayOverwrite(tool: string, { writes, tags, runs }: CallEffects, hasSecret: boolean): boolean {
  if (writes.length > 0) return true;
  if (runs) return [...tags].some((tag) => !HARMLESS_TAGS.has(tag));
  return hasSecret && tags.has('writes') && !tool.endsWith('propose_memory');
}
