import type { AgentCall } from '../../guard/index.ts';

const SEARCH_TOOL = /^(grep|grep_search|search_file_content)$/i;
const SEARCH = /^(rg|[ef]?grep|git grep) /;
/** These commands drop or reorder whole lines, and read no folder. */
const KEEPS_LINES = /^(head|tail|sort|wc)\b/;
const HIDES_PATHS =
  / -[a-z]*[h0Zz]| --(no-filename|json|null|heading|pretty|field-\S+|path-separator|colou?r[= ]always)\b/i;

/**
 * Whether a call is a search that prints each match after its file's path. Such a search may pass over forbidden files,
 * because the hook after the tool takes their lines out.
 */
export function namesEveryFile({ name, command }: AgentCall): boolean {
  if (command === undefined) return SEARCH_TOOL.test(name);
  const unquoted = command
    .replace(/'[^']*'|"(?:[^"$`\\]|\\.)*"|\\./g, (text) => (/^['"]-/.test(text) ? text.slice(1, -1) : 'text'))
    .replace(/ 2>(&1|\/dev\/null)| --(include|exclude(-dir)?)=[\w*.-]+/g, '');
  const [search = '', ...filters] = unquoted.split('|').map((part) => part.trim());
  // A wildcard may stand for a single file, whose path a search does not print.
  const isPlain = !/[*?[{$`<>;&\n'"]/.test(unquoted);
  const hidesPaths = HIDES_PATHS.test(search) || (search.startsWith('rg') && / -[a-zA-Z]*[Ip]/.test(search));
  return isPlain && SEARCH.test(search) && !hidesPaths && filters.every((filter) => KEEPS_LINES.test(filter));
}
