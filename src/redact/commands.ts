import type { Cue, CuedDetector } from './cues.ts';
import { isStandIn } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { type Literal, literalAt, readQuoted, readWord, sightingOf } from './literals.ts';
import { anyOf, isAt, matchAt, optional, QUOTE, raw, sticky, WORD_START } from './patterns.ts';
import type { Sighting } from './types.ts';

/** Up to the end of a command, which may be continued over lines. */
const ARGUMENTS = raw`(?:[^\n|]|(?<=\\\r?)\n){0,300}?`;
const option = (flag: string): string => `(?= )${ARGUMENTS} ${flag}`;
const IN_ACCOUNT_STATEMENT = raw`(?<=\b(?:CREATE|ALTER|GRANT) [^;]{1,200})`;
const STRING_AHEAD = `(?=${QUOTE})`;
const ACCOUNT = raw`(${QUOTE})?[\w.{}$-]{1,64}`;
const PIPED_PASSWORD = raw`(?=\S{1,200} ?\|(?:[^\n|]{1,200}--password-stdin| ?(?:sudo )?passwd [^\n|]{0,80}--stdin| ?sudo -S))`;
const ORACLE_TOOLS = ['sqlplus', 'sqlldr', 'expdp', 'impdp', 'rman'];

/** Commands and statements that take a password where no name marks it, each with the way from there to the password. */
const WAYS_TO_PASSWORD: readonly [commands: string[], way: string][] = [
  [['curl'], option(raw`(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])(${QUOTE})?[^\s:"']{0,100}:`)],
  [['mysql', 'mariadb'], `(?:-?(?:dump|admin|import|check|sh))?${option('-p')}`],
  [['sshpass'], ' -p ?'],
  [['redis-cli'], option('-a ')],
  [['docker login', 'podman login', 'registry login', 'az login', 'oc login', 'cf login'], option('-p[ =]')],
  [['mongo'], `(?:sh|dump|restore|export|import)?${option('-p ')}`],
  [['sqlcmd'], option('-P ?')],
  [['ldapsearch', 'ldapadd', 'ldapmodify'], option('-w ')],
  [['ConvertTo-SecureString'], ` (?:-String )?${STRING_AHEAD}`],
  [['echo '], `(?:-n )?${PIPED_PASSWORD}`],
  [['htpasswd'], raw` -[a-zA-Z]{0,4}(?:nb|bn|b[a-zA-Z]{0,4} [^\s-]\S{0,200})[a-zA-Z]{0,4} [\w.@-]{1,64} `],
  [['smbclient', 'rpcclient'], option(raw`(?:-U ?|--user=)(${QUOTE})?[\w.@/\\-]{1,100}%`)],
  [ORACLE_TOOLS, raw`(?: -\w{1,10}| target){0,4} (?:userid=)?(?!and/or)${ACCOUNT}/`],
  [['openssl'], option('pass:')],
  [
    ['IDENTIFIED ', 'identified '],
    raw`${IN_ACCOUNT_STATEMENT}(?:WITH \w{1,40} )?BY (?:PASSWORD )?(?=\\{0,7}["']|\w{1,40}\d)`,
  ],
  [
    ['BasicAuth(', 'DigestAuth(', 'NetworkCredential(', 'PasswordAuthentication(', 'basic_auth(', 'auth=('],
    raw`${optional(QUOTE)}[\w.@-]{1,80}${optional(QUOTE)}, ?${STRING_AHEAD}`,
  ],
];

const WAYS = new Map(
  WAYS_TO_PASSWORD.flatMap(([commands, way]) => {
    const pattern = sticky(way, commands[0] === 'IDENTIFIED ' ? 'i' : '');
    return commands.map((command) => [command, pattern] as const);
  }),
);
const AT_WORD_START = sticky(anyOf(WORD_START, '(?=[A-Z])'));
const PORTS_OR_FLAG = /^[\d.]+:\d|^-/;

/** Oracle's tools take the database and the role in the same argument as the password. */
const ORACLE_SUFFIX = /@[^@]*$| as sys\w+$/i;

function readPassword(text: string, at: number, command: string, opened?: string): Literal | undefined {
  const value = readQuoted(text, at, opened) ?? readWord(text, at);
  if (value?.start !== at || !ORACLE_TOOLS.includes(command)) return value;
  return literalAt(at, text.slice(at, value.end).replace(ORACLE_SUFFIX, ''));
}

function findCommandPasswords(text: string, cues: readonly Cue[]): Sighting[] {
  const sightings: Sighting[] = [];
  for (const { word: command, start: index } of cues) {
    const pattern = WAYS.get(command);
    const way = pattern && isAt(AT_WORD_START, text, index) ? matchAt(pattern, text, index + command.length) : null;
    if (!way) continue;
    const at = way.index + way[0].length;
    const value = readPassword(text, at, command, way[1]);
    if (value && !isStandIn(value.text) && !PORTS_OR_FLAG.test(value.text))
      sightings.push(sightingOf(KIND.password, value));
  }
  return sightings;
}

export const commandPasswords: CuedDetector = { words: [...WAYS.keys()], detect: findCommandPasswords };
