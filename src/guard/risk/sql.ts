import { isKnown } from './values.ts';
import { CHANGES_REMOTE, COMPUTED, DESTROYS, type RiskVerdict, verdict } from './verdicts.ts';

const QUERY = verdict(1, 'only queries a database', 'reads');
const CHANGES_DATA = { ...CHANGES_REMOTE, description: 'changes a database' };
const DESTROYS_DATA = { ...DESTROYS, description: 'drops or overwrites the data of a database' };
const ESCAPES = verdict(8, 'reaches from a database into files or programs', 'runs-code');

const STRINGS_AND_COMMENTS = /'[^']*'|"[^"]*"|--[^\n]*|\/\*(?!!)(?:[^*]|\*(?!\/)){0,2000}\*\//g;

/** The first pattern that matches a statement decides its verdict. Redis and MongoDB commands are covered too. */
const STATEMENTS: [RegExp, RiskVerdict][] = [
  [/\b(drop\s+\w|truncate\s+\w|flush(all|db)\b|dropdatabase\b)/, DESTROYS_DATA],
  [/\.drop\(|\.(deletemany|remove)\( ?(\{ ?\})? ?\)/, DESTROYS_DATA],
  [/^(delete|update)\b(?!.*\bwhere\b(?! (1 ?= ?1|true)$))/, DESTROYS_DATA],
  [/^(\\!|\.shell|\.system|\.load|system\b|shutdown|config set)|\b(program|outfile|xp_cmdshell|writefile)\b/, ESCAPES],
  [/\b(insert|update|delete|alter|create|grant|revoke|into|merge|setval|pg_terminate_backend)\b/, CHANGES_DATA],
  [/\b(pg_read_\w+|load_file|readfile|load_extension|lo_\w+|dblink\w*) ?\(|\\(g|o|copy|gexec)\b/, CHANGES_DATA],
  [/^(select|with|show|explain|describe|desc|values|table|\\[dl]\w*|\.(tables|schema|indexes|headers|mode))\b/, QUERY],
  [/^(ping|info|get|mget|keys|scan|ttl|type|exists|dbsize|hget(all)?|lrange|llen|smembers|pragma \w+(\(|$))/, QUERY],
  [/^db\.\w+\.(find|findone|count|countdocuments)\([^()]*\)$/, QUERY],
];

export function judgeSql(text: string): RiskVerdict[] {
  const statements = text
    .replace(STRINGS_AND_COMMENTS, ' ')
    .toLowerCase()
    .split(/;|\n(?=[\\.])/);
  const found = statements
    .map((statement) => statement.replace(/\s+/g, ' ').trim())
    .filter(Boolean)
    .map((statement) => STATEMENTS.find(([pattern]) => pattern.test(statement))?.[1] ?? CHANGES_DATA);
  return [...new Set(found), ...(isKnown(text) ? [] : [COMPUTED])];
}
