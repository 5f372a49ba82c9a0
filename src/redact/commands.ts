import type { Cue, CuedDetector } from './cues.ts';
import { isDummyValue } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { detectionOf, type Literal, literalAt, readQuoted, readWord } from './literals.ts';
import { anyOf, isAt, listOf, matchAt, optional, QUOTE, raw, sticky, WORD_START } from './patterns.ts';
import { looksRandom } from './randomness.ts';
import type { Detection } from './types.ts';

/** Matches arguments up to the end of a command, which may be continued over several lines. */
const ARGUMENTS = raw`(?:[^\n|]|(?<=\\\r?)\n){0,300}?`;
const option = (flag: string): string => `(?:\\.exe)?(?= )${ARGUMENTS} ${flag}`;
/** Builds a pattern that skips `count` operands. The password is the next one. */
const afterOperands = (count: number): string =>
  raw`(?: (?:${QUOTE}[^"'\\\n]{1,100}${QUOTE}|[^\s"'\\-]\S{0,200})){${count}} (?![/*<>|&;#])`;
const IN_ACCOUNT_STATEMENT = raw`(?<=\b(?:CREATE|ALTER|GRANT) [^;]{1,200})`;
const STRING_AHEAD = `(?=${QUOTE})`;
const ACCOUNT = raw`(${QUOTE})?[\w.{}$-]{1,64}`;
const PIPED_PASSWORD = raw`(?=\S{1,200} ?\|(?:[^\n|]{1,200}--password-stdin| ?(?:sudo )?passwd [^\n|]{0,80}--stdin| ?sudo -S))`;
const LOGINS = listOf('docker podman nerdctl buildah skopeo oras registry auth az oc cf').map(
  (tool) => `${tool} login`,
);
const BUNDLER_SETTING = '(?:build|mirror|local|gem)';
const BUNDLER_CREDENTIAL = raw`(?=${optional(QUOTE)}(?:[\w.%@-]{1,100}:(?![/$])|[\w-]{16}))`;
const ORACLE_TOOLS = ['sqlplus', 'sqlldr', 'expdp', 'impdp', 'rman'];

/**
 * Commands and statements that take a password without naming it. Each has a pattern for the text between the command
 * and the password.
 */
const PASSWORD_COMMANDS: readonly [commands: string[], lead: string][] = [
  [
    ['curl'],
    option(
      raw`(?:-[a-zA-Z]{0,4}[uU] {0,4}|--(?:proxy-)?user[ =]{1,4})(?:"[^\s:"]{1,100}":|(${QUOTE})?[^\s:"']{0,100}:)`,
    ),
  ],
  [['mysql', 'mariadb'], `(?:-?(?:dump|admin|import|check|sh))?${option('-p')}`],
  [['mysqladmin'], option(raw`(?:-p|password )`)],
  [['sshpass'], ' -p ?'],
  [['redis-cli', 'valkey-cli', 'keydb-cli'], option('-a ')],
  [LOGINS, option('-p[ =]')],
  [['mongo'], `(?:sh|dump|restore|export|import|stat|top)?${option('-p ')}`],
  [['psexec', 'PsExec', 'PSEXEC', 'paexec'], `(?:64)?${option('[-/]p ')}`],
  [
    listOf('cqlsh cypher-shell rdesktop evil-winrm ncftpget ncftpput twine unlock-keychain create-keychain'),
    option('-p '),
  ],
  [listOf('sqlcmd SQLCMD osql isql bcp ipmitool mosquitto_pub mosquitto_sub unzip zip'), option('-P ?')],
  [listOf('7z 7za 7zz rar unrar'), raw`(?:\.exe)? [aextlu]${option('-h?p')}`],
  [
    listOf('ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password add-internet-password'),
    option('-w '),
  ],
  [['ldappasswd'], option('-[ws] ')],
  [['ssh-keygen'], option('-[NP] ')],
  [['security import'], option('-P ')],
  [listOf('snmpwalk snmpget snmpset snmpbulkwalk'), option('-[cAX] (?!public|private)')],
  [['nuget push', 'nuget delete'], option('-k ')],
  [['gitlab-runner register'], option('-[rt] ')],
  [['snmp-server community'], ' (?!public|private)'],
  [['enable secret', 'enable password'], raw`(?<=(?:^|\n|\\n)enable \w{6,8}) (?:[07] )?(?=\S{1,100}(?:$|[\r\n"]|\\n))`],
  [['AUTH ', 'auth '], raw`(?<=(?::\d{4,5}|redis)> \w{4} )(?:[\w.-]{1,64} (?=\S))?`],
  [['SET PASSWORD'], raw`(?: FOR \S{1,200})? ?= ?(?:PASSWORD\()?${STRING_AHEAD}`],
  // A line of `.pgpass` has the host, the port, the database, the user and the password.
  [['5432:'], raw`(?<=[\w*]:5432:)(?:[A-Za-z*][\w-]{0,63}:){2}`],
  // Hardhat lists the private keys of a network's accounts.
  [['accounts: ['], raw`\s{0,40}(?=${QUOTE}0x[\da-fA-F]{64})`],
  [['gh secret set'], option('(?:-b|--body)[ =]')],
  [listOf('xfreerdp wfreerdp'), option('/p:')],
  [listOf('signtool SignTool schtasks'), option('/[rR]?[pP] ')],
  [['lftp'], option(raw`-u (${QUOTE})?[\w.@-]{1,64},`)],
  [['etcdctl', 'http -', 'https -'], raw`(?:${option('(?:--user|--auth|-a)')}|a|-auth)[ =](${QUOTE})?[\w.@-]{1,64}:`],
  [['nmcli'], option(raw`(?:password|wifi-sec\.psk) `)],
  [['net use'], raw`(?: \w:| \*)? \\\\\S{1,200}(?: /u(?:ser)?:\S{1,100})? (?![/*])`],
  [['net user'], raw` [\w.$-]{1,64} (?![/*])(?=\S{1,100}(?: /|$|[\r\n"]|\\n))`],
  [['wpa_passphrase', 'rabbitmqctl add_user', 'rabbitmqctl change_password'], afterOperands(1)],
  [['mc alias set', 'mc config host add'], afterOperands(3)],
  [['http-basic.'], raw`[\w.-]{1,100}${afterOperands(1)}`],
  [
    ['vault operator unseal', 'vault unseal', 'vault login', 'cargo login', 'importprivkey'],
    raw` (?=${optional(QUOTE)}[\w+/.-]{20})`,
  ],
  // Bundler keeps the credentials for a gem server under the server's host name.
  [
    ['bundle config'],
    raw`(?: set| --\w{1,10}){0,2} (?!${BUNDLER_SETTING}\.)(?:https?://)?[\w-]{1,63}\.[\w./-]{1,200} ${BUNDLER_CREDENTIAL}`,
  ],
  [
    ['BUNDLE_'],
    raw`(?!${BUNDLER_SETTING.toUpperCase()}__)[A-Z\d_]{1,100}__[A-Z]{2,12}${optional(QUOTE)} ?[:=] ?${BUNDLER_CREDENTIAL}`,
  ],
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

/** Some services take the API key as the user, with an empty password. */
const KEY_AS_USER = sticky(option(raw`(?:-u|--user) ${optional(QUOTE)}([^\s:"']{12,200}):(?=${QUOTE}|\s|$)`));

const LEAD_BY_COMMAND = new Map(
  PASSWORD_COMMANDS.flatMap(([commands, lead]) => {
    const pattern = sticky(lead, commands[0] === 'IDENTIFIED ' ? 'i' : '');
    return commands.map((command) => [command, pattern] as const);
  }),
);
const AT_WORD_START = sticky(anyOf(WORD_START, '(?=[A-Z])'));
const PORTS_OR_FLAG = /^[\d.]+:\d{1,5}(?!\w)|^-/;

/** Oracle's tools take the database and the role in the same argument as the password. */
const ORACLE_SUFFIX = /@[^@]*$| as sys\w+$/i;

function readPassword(text: string, at: number, command: string, opened?: string): Literal | undefined {
  const value = readQuoted(text, at, opened) ?? readWord(text, at);
  if (value?.start !== at || !ORACLE_TOOLS.includes(command)) return value;
  return literalAt(at, text.slice(at, value.end).replace(ORACLE_SUFFIX, ''));
}

function findCommandPasswords(text: string, cues: readonly Cue[]): Detection[] {
  const detections: Detection[] = [];
  for (const { word: command, start: index } of cues) {
    const pattern = LEAD_BY_COMMAND.get(command);
    const lead = pattern && isAt(AT_WORD_START, text, index) ? matchAt(pattern, text, index + command.length) : null;
    if (!lead) continue;
    const [toKey = '', key = ''] = (command === 'curl' && matchAt(KEY_AS_USER, text, lead.index)) || [];
    if (looksRandom(key, 12) && !isDummyValue(key))
      detections.push(detectionOf(KIND.apiKey, literalAt(lead.index + toKey.length - key.length - 1, key)));
    const at = lead.index + lead[0].length;
    const value = readPassword(text, at, command, lead[1]);
    if (value && !isDummyValue(value.text) && !PORTS_OR_FLAG.test(value.text))
      detections.push(detectionOf(KIND.password, value));
  }
  return detections;
}

export const commandPasswords: CuedDetector = { words: [...LEAD_BY_COMMAND.keys()], detect: findCommandPasswords };
