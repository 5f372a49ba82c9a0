import { tryParseJson } from '../base/index.ts';
import { effectsOfToolCall, type NestedCall, type PathSearch, readToolScript } from '../guard/index.ts';
import type { PathPolicy } from './policy.ts';
import { firstRestricted, type Withheld } from './withholding.ts';

/** What policy needs to know about a tool call in order to handle its result. */
export interface InspectedCall {
  name: string;
  reads: string[];
  writes: string[];
  /** The shell's working directory before this call (`folder`) and after it (`movesTo`). */
  folder?: string | undefined;
  movesTo?: string | undefined;
  /** The reason to withhold the whole result, if there is one. */
  withheld: Withheld | undefined;
  /** Whether the call may print lines of files that it does not name. A false positive costs only time. */
  isSearch: boolean;
  /** The running processes that the call interacts with. A poll only fetches the output printed since the last call. */
  processes: { id: string; isPoll: boolean }[];
}

const SEARCH = /grep|search|\b(rg|ag|ack)\b/i;
const SEARCH_WITHOUT_PATHS = /grep(?: +-\S+)*? +-[a-zA-Z]*h|\brg(?: +-\S+)*? +-[a-zA-Z]*I|--no-filename/;
/** Matches commands that print the files they are given, or pass a list of files to another command. */
const PRINTS_FILES =
  /(?:\b|\\n)(?:cat|tac|bat|nl|head|tail|more|less|sed|awk|cut|sort|jq|yq|xxd|od|strings|base64|xargs|exec|do) /;
/**
 * The name of Claude Code's shell tool, which keeps its working directory between commands. The other agents start a
 * new shell each time.
 */
const SHELL_THAT_KEEPS_FOLDER = 'Bash';
/** Matches editing tools, whose results quote the file around the change. */
const EDITOR = /edit|replace|patch|insert|diff/i;
const PROCESS_TOOL = /(^|[_.])(write_stdin|wait|BashOutput|TaskOutput)$/;

/** Parses a call's arguments as JSON. Arguments that are not JSON are returned as text, which some tools take. */
export const argumentsOf = (json: string): unknown => tryParseJson(json) ?? json;

/**
 * Works out which files a tool call touches, and what must be withheld from its result. `folder` is where an earlier
 * call has left the agent's shell.
 */
export async function inspectCall(
  { restrictionOf, restrictedFiles, allowsEnvFiles }: PathPolicy & { allowsEnvFiles?: boolean },
  { name, arguments: json }: { name: string; arguments: string },
  folder = '.',
): Promise<InspectedCall> {
  const args = argumentsOf(json);
  const script = await readToolScript(name, args);
  const calls = script?.calls ?? [{ name, arguments: args }];
  // Checks whether the call prints content without file names. A search usually prints the file name on each line, so
  // single lines can be removed, but other output does not show which file it came from.
  const printsUnnamed = SEARCH.test(json) ? SEARCH_WITHOUT_PATHS.test(json) : PRINTS_FILES.test(json);
  const search: PathSearch = {
    isRestricted: restrictionOf,
    allowsEnvFiles,
    restrictedFiles: printsUnnamed ? restrictedFiles : undefined,
  };
  const effects = await effectsOfToolCall(name, args, search);
  const keepsFolder = name === SHELL_THAT_KEEPS_FOLDER;
  // Paths are resolved against both the shell's last folder and its start folder, because the agent may have restarted
  // the shell.
  const moved = keepsFolder && folder !== '.' ? await effectsOfToolCall(name, args, { ...search, folder }) : undefined;

  const isEditor = calls.some((call) => EDITOR.test(call.name));
  const mayOpenListed = !effects.runs || PRINTS_FILES.test(json) || effects.tags.has('unknown');
  const shown = [effects, moved ?? effects].flatMap(({ reads, opens, writes }) => [
    ...(mayOpenListed ? reads : opens),
    ...(isEditor ? writes : []),
  ]);
  // Each path is also checked without its wildcards, because a wildcard may match the empty string, as in `.env*` and
  // `.env`.
  const paths = shown.flatMap((path) => [path, path.replaceAll('*', '') || path]);
  const { reads, writes, runs } = effects;
  return {
    name,
    reads,
    writes,
    folder: moved && folder,
    movesTo: keepsFolder ? (moved ?? effects).endsIn : undefined,
    withheld: firstRestricted('result', paths, restrictionOf),
    isSearch:
      script?.isComplete === false ||
      calls.some((call) => SEARCH.test(call.name) && !/web/i.test(call.name)) ||
      (runs && reads.length > 0 && SEARCH.test(json)),
    processes: calls.flatMap(processOf),
  };
}

function processOf({ name, arguments: args }: NestedCall): InspectedCall['processes'] {
  const { session_id, cell_id, bash_id, task_id, chars } = Object(args);
  const id = PROCESS_TOOL.test(name) ? (session_id ?? cell_id ?? bash_id ?? task_id) : undefined;
  return id === undefined ? [] : [{ id: String(id), isPoll: !/\w\w/.test(String(chars ?? '')) }];
}

/** A substitute for an earlier call of which only one thing is known: it read a forbidden or localOnly path. */
export const RESTRICTED_CALL: InspectedCall = {
  name: 'a tool',
  reads: [],
  writes: [],
  withheld: { part: 'result', path: undefined, reason: 'forbidden' },
  isSearch: false,
  processes: [],
};
