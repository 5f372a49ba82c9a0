import type { PathAccess } from '../path-verdicts.ts';
import type { ReadFilters } from '../read-filters.ts';
import { setOf, unmarked } from '../values.ts';
import { wordsIn } from '../verbs.ts';
import type { ToolOperation } from './operation.ts';
import { readPatch } from './read-patch.ts';

type Fields = Map<string, unknown>;

const PATH_KEYS = `
  path paths filepath filepaths file files filename targetfile absolutepath relativepath notebookpath directory dir
  dirpath directorypath targetdirectory relativeworkspacepath folder
`;
const SQL_START =
  /^\s*(select\b.*\bfrom|drop (table|database|schema)|delete from|truncate|insert into|update \S+ set|alter table)\b/is;
const GLOB_KEYS = 'glob include includepattern filepattern';
const CONTENT_KEYS = 'content contents text filetext newstring newstr newtext newsource inserttext codeedit diff';
const SHELL_WORDS = setOf('bash shell sh zsh terminal cmd command commands exec execute run powershell process');
const FILE_WORDS = setOf('file files directory directories dir folder notebook path tree editor fs filesystem');
const BARE_FILE_TOOLS = setOf('read write edit multi grep glob ls view cat create delete replace str list find');

const ACCESS_BY_WORD: [PathAccess, ReadonlySet<string>][] = [
  ['delete-tree', setOf('delete remove rm rmdir unlink trash')],
  ['write', setOf('write edit create replace append insert save update patch mkdir touch apply modify')],
  ['list', setOf('list ls glob tree find stat info')],
  ['read-tree', setOf('grep search')],
  ['read', setOf('read view cat open get show head tail')],
];

/** Splits a tool's name into words, without the prefix of the server that offers it. */
export function wordsOfName(name: string): string[] {
  const parts = name.slice(-200).split(/__|[./:]/);
  return wordsIn(parts.at(-1) ?? '');
}

function fieldsOf(args: unknown): Fields {
  if (typeof args === 'string') {
    // Some providers pass arguments as JSON text, and some tools take one bare string.
    try {
      const parsed: unknown = JSON.parse(args);
      if (typeof parsed === 'object') return fieldsOf(parsed);
    } catch {}
    return new Map([['input', args]]);
  }
  const entries = typeof args === 'object' && args !== null ? Object.entries(args) : [];
  return new Map(entries.map(([key, value]) => [key.toLowerCase().replace(/[_-]/g, ''), value]));
}

const stringsIn = (value: unknown): string[] =>
  (Array.isArray(value) ? value : [value]).filter((each) => typeof each === 'string').map(unmarked);

const textsAt = (fields: Fields, keys: string): string[] =>
  [...setOf(keys)].flatMap((key) => stringsIn(fields.get(key)));

export interface ParsedToolCall {
  operations: ToolOperation[];
  /** Whether `operations` covers everything that the tool does. If not, they were only inferred from its arguments. */
  isRecognised: boolean;
}

export function readToolCall(name: string, args: unknown): ParsedToolCall {
  const words = wordsOfName(name);
  const fields = fieldsOf(args);
  const named = (wanted: ReadonlySet<string>) => words.some((word) => wanted.has(word));

  // The input of `write_stdin` is rated as a command, because Codex types it into a process that it started earlier,
  // which is usually a shell.
  if (words.join(' ') === 'write stdin') {
    const typed = textsAt(fields, 'chars').filter((chars) => /\w/.test(chars));
    return { operations: typed.map((command) => ({ kind: 'shell', command, settings: [] })), isRecognised: true };
  }

  const patched = named(setOf('patch')) ? textsAt(fields, 'input patch diff command').flatMap(readPatch) : [];
  if (patched.length > 0) return { operations: patched, isRecognised: true };

  const isFileTool =
    named(FILE_WORDS) ||
    words.every((word) => BARE_FILE_TOOLS.has(word)) ||
    /replace edit|apply diff|grep search/.test(words.join(' ').replace(' based', ''));
  const files = fileOperations(words, fields);
  const isEditor =
    files.length > 0 && /^(view|create|str_replace|insert|undo_edit)$/.test(textsAt(fields, 'command')[0] ?? '');
  const running = isEditor ? [] : runOperations(words, fields, named(SHELL_WORDS));
  if (running.length > 0) {
    const runs = named(SHELL_WORDS) || named(setOf('python ipython code eval repl javascript query sql'));
    return { operations: [...running, ...files], isRecognised: runs && !named(setOf('ssh remote')) };
  }
  const access = ACCESS_BY_WORD.find(([, verbs]) => named(verbs))?.[0];
  if (files.length === 0 && isFileTool && (access === 'list' || access === 'read-tree')) {
    return { operations: [{ kind: 'file', access, path: '.', filters: filtersOf(fields) }], isRecognised: true };
  }
  // If the call names a repository, bucket, URL or host, the path is not on this machine.
  const isRemote = ['repo', 'repository', 'bucket', 'url', 'host'].some((key) => fields.has(key));
  const knowsVerb = isEditor || access !== undefined || named(setOf('move rename copy'));
  return { operations: files, isRecognised: files.length > 0 && isFileTool && knowsVerb && !isRemote };
}

function runOperations(words: string[], fields: Fields, isShell: boolean): ToolOperation[] {
  const [folder] = textsAt(fields, 'cwd workdir workingdirectory directory dirpath');
  const environment = Object.entries(Object(fields.get('env')));
  const settings = environment.map(([key, value]): [string, string] => [key, stringsIn(value).join(' ')]);
  const shell = (command: string | string[]): ToolOperation => ({ kind: 'shell', command, folder, settings });
  const operations = textsAt(fields, isShell ? 'commands script input' : 'commands').map(shell);
  for (const key of ['command', 'cmd', 'commandline', 'argv']) {
    const [value, more] = [fields.get(key), textsAt(fields, 'args arguments')];
    const given = stringsIn(value);
    if (given.length === 0) continue;
    const isLine = given.length === 1 && (more.length === 0 || /\s/.test(given[0] ?? ''));
    operations.push(shell(isLine ? [...given, ...more].join(' ') : [...given, ...more]));
    // An `apply_patch` command is replaced by the patch's file operations, because Codex passes patches to its shell
    // tool.
    if (given[0] === 'apply_patch') operations.splice(-1, 1, ...given.slice(1).flatMap(readPatch));
  }
  const language =
    textsAt(fields, 'language lang')[0] ?? words.find((word) => /^(i?python|javascript|node|bash|shell)$/.test(word));
  for (const code of textsAt(fields, 'code')) operations.push({ kind: 'code', code, language, isInline: true });
  const queries = textsAt(fields, 'query').filter((text) => SQL_START.test(text.slice(0, 500)));
  const isSearch = words.some((word) => /^(search|grep|find)$/.test(word));
  for (const statement of [...textsAt(fields, 'sql statement'), ...(isSearch ? [] : queries)])
    operations.push({ kind: 'sql', statement });
  return operations;
}

/**
 * Returns a search tool's filters. The agents' search tools follow git's ignore rules, unless a pattern selects the
 * files.
 */
function filtersOf(fields: Fields): ReadFilters {
  const only = textsAt(fields, GLOB_KEYS).filter((glob) => !glob.startsWith('!'));
  return { only, skipsIgnored: only.length === 0 };
}

function fileOperations(words: string[], fields: Fields): ToolOperation[] {
  const verbs = [...words, ...textsAt(fields, 'command operation').filter((word) => word.length < 20)];
  const isViewing = verbs.includes('view') && !words.includes('write');
  const edits = ['edits', 'files', 'replacements'].flatMap((key) => fields.get(key)).map(fieldsOf);
  const contents = [fields, ...edits].flatMap((each) => textsAt(each, CONTENT_KEYS));
  const byVerb = ACCESS_BY_WORD.find(([, wanted]) => verbs.some((verb) => wanted.has(verb)))?.[0];
  const isOneFile = byVerb === 'delete-tree' && words.includes('file') && fields.get('recursive') !== true;
  const access = isViewing ? 'read' : isOneFile ? 'delete' : (byVerb ?? (contents.length > 0 ? 'write' : 'read'));
  const content = access === 'write' && contents.length > 0 ? contents.join('\n') : undefined;
  const filesAt = (paths: string[], kind: PathAccess, filters?: ReadFilters): ToolOperation[] =>
    paths.map((path) => ({ kind: 'file', access: kind, path, content, filters }));

  const sources = textsAt(fields, 'source src sourcepath oldpath');
  const targets = textsAt(fields, 'destination dest destinationpath newpath');
  const paths = [fields, ...edits].flatMap((each) => textsAt(each, PATH_KEYS));
  const filters = filtersOf(fields);
  const operations = filesAt(paths, access, filters);
  if (access.startsWith('read')) operations.push(...filesAt(filters.only ?? [], 'read'));
  if (sources.length === 0 || targets.length === 0) return operations;
  const changed = words.includes('copy') ? targets : [...sources, ...targets];
  return [...operations, ...filesAt(sources, 'read-tree'), ...filesAt(changed, 'write')];
}
