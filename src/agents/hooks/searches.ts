import type { AgentCall } from '../../guard/index.ts';
import type { CodingAgent } from '../agent.ts';

const SEARCH_TOOL = /^(grep|grep_search|search_file_content)$/i;
const SEARCH = /^(rg|[ef]?grep|git grep) /;
/** Matches commands that only drop, reorder or count whole lines, and read no files. */
export const KEEPS_LINES = /^(head|tail|sort|wc)( -\w[\w:,]*| \+?\d+)*$/;
const HIDES_PATHS =
  / -[a-z]*[h0Zz]| --(no-filename|json|null|heading|pretty|field-\S+|path-separator|colou?r[= ]always)\b/i;

/**
 * Checks whether a call is a search that prints each match after its file's path, and whose result the after-tool hook
 * will receive. Such a search may cover forbidden files, because that hook removes their lines.
 */
export function isFilterableSearch({ name, input, command }: AgentCall, agent: CodingAgent): boolean {
  if (command === undefined) return SEARCH_TOOL.test(name);
  // A background command is not filterable, because its output is fetched by another call, which does not look like a
  // search.
  const { run_in_background, is_background } = Object(input);
  if (run_in_background || is_background) return false;
  const unquoted = command
    .replace(/'[^']*'|"(?:[^"$`\\]|\\.)*"|\\./g, (text) => (/^['"]-/.test(text) ? text.slice(1, -1) : 'text'))
    .replace(/ 2>(&1|\/dev\/null)| --(include|exclude(-dir)?)=[\w*.-]+/g, '');
  const [search = '', ...filters] = unquoted.split('|').map((part) => part.trim());
  // If the agent skips the hook after a failed command, only a piped search is filterable. One missing or unreadable
  // file makes a search exit with an error after printing its matches, and a pipe hides that exit code.
  if (agent.skipsHookOnFailure && filters.length === 0) return false;
  // A command with shell syntax is not filterable. A wildcard, for example, may expand to a single file, and a search
  // does not print the path of a single file.
  const isPlain = !/[*?[{$`<>;&\n'"]/.test(unquoted);
  const hidesPaths = HIDES_PATHS.test(search) || (search.startsWith('rg') && / -[a-zA-Z]*[Ip]/.test(search));
  return isPlain && SEARCH.test(search) && !hidesPaths && filters.every((filter) => KEEPS_LINES.test(filter));
}
