import { posix } from 'node:path';
import { CREDENTIAL, DECODED, FETCHED, isKnown, SECRET, setOf } from '../values.ts';
import * as V from '../verdicts.ts';
import { type Arguments, type CommandTable, group, type RatedCall } from './rule.ts';

const LOGS_IN = V.verdict(6, 'acts on another machine', 'remote-change', 'network');
const MAKES_KEYS = V.verdict(6, 'makes or changes keys', 'secrets');
const PROBES = V.verdict(6, 'probes or watches a network', 'network');
const ASKS_FOR_KEYS = V.verdict(8, "asks a cloud's metadata service for credentials", 'secrets', 'network');
const METADATA_SERVICE = /169\.254\.(169\.254|170\.2)|metadata\.google\.internal|fd00:ec2::254/;

/** Checks the arguments for secrets. They leave the machine too, even as part of a URL or a host name. */
function noteArguments(call: RatedCall, { words }: Arguments): void {
  for (const word of words) {
    if (word.includes(SECRET) || word.includes(CREDENTIAL)) call.send(word);
    if (METADATA_SERVICE.test(word)) call.note(ASKS_FOR_KEYS);
  }
}

function noteMethod(call: RatedCall, method = 'GET'): void {
  if (/^delete$/i.test(method)) call.note({ ...V.DESTROYS_REMOTE, score: 7 });
  else if (/^(post|put|patch)$/i.test(method) || !isKnown(method)) call.note(V.CHANGES_REMOTE);
}

const nameIn = (address: string): string => posix.basename(address.replace(/[?#].*/s, ''));

const CURL_DATA = '-d -F --data --data-raw --data-binary --data-ascii --data-urlencode --json --form';

const LOOPBACK = /^(https?:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?([/?]|$)/;
/** Options that cannot send a request to another address, as a proxy or a redirect could. */
const KEEPS_ADDRESS = setOf(`
  ${CURL_DATA} -X -H -o -w -m -s -S -i -v -f -k --request --header --output --max-time --silent --show-error --include
  --verbose --fail
`);

const staysOnMachine = ({ context }: RatedCall, { words, operands, options }: Arguments): boolean =>
  context.allowsLoopback === true &&
  words.every(isKnown) &&
  operands.length > 0 &&
  operands.every((address) => LOOPBACK.test(address)) &&
  options.every(({ name }) => KEEPS_ADDRESS.has(name));

function curl(call: RatedCall, args: Arguments): void {
  noteArguments(call, args);
  const [isLocal, method] = [staysOnMachine(call, args), args.values('-X --request').at(-1)];
  if (!isLocal || /^delete$/i.test(method ?? '')) noteMethod(call, method);
  for (const data of args.values(CURL_DATA)) {
    const path = /^(?:[\w-]*=?@|[\w-]+=<)([^;]+)/.exec(data)?.[1];
    const sent = path === undefined ? data : call.read(path);
    if (!isLocal || sent.includes(SECRET) || sent.includes(CREDENTIAL)) call.send(sent);
  }
  for (const header of args.values('-H --header')) if (header.startsWith('@')) call.send(call.read(header.slice(1)));
  for (const address of args.operands) if (address.startsWith('file:')) call.read(address);
  const named = args.has('-O --remote-name') ? args.operands.map(nameIn) : [];
  for (const path of [...args.values('-o --output'), ...named]) call.write(path, FETCHED);
}

function wget(call: RatedCall, args: Arguments): void {
  noteArguments(call, args);
  noteMethod(call, args.values('--method').at(-1));
  for (const data of args.values('--post-data --body-data')) call.send(data);
  const named = args.values('-O --output-document');
  const [folder = '.'] = args.values('-P --directory-prefix');
  for (const path of named) call.write(path, FETCHED);
  if (named.length === 0)
    for (const address of args.operands) call.write(`${folder}/${nameIn(address)}`, FETCHED, 'edit');
}

const isRemote = (path: string): boolean => /^[^/]+:/.test(path);

function copyBetweenMachines(call: RatedCall, args: Arguments): void {
  const target = args.operands.at(-1) ?? '';
  const sources = args.operands.slice(0, -1);
  const mirrors = args.options.some(({ name }) => name.startsWith('--del'));
  if (sources.some(isRemote)) call.note(V.FETCHES);
  const contents = sources.map((source) => (isRemote(source) ? FETCHED : call.read(source, 'read-tree')));
  if (args.has('--remove-source-files')) for (const source of sources) call.touch('delete-tree', source);
  if (isRemote(target)) {
    call.send(contents.join(''));
    if (mirrors) call.note(V.DESTROYS_REMOTE);
    return;
  }
  if (mirrors) call.touch('delete-tree', target);
  const intoFolder = /(^|\/)[.~]{0,2}$/.test(target);
  for (const [at, source] of sources.entries()) {
    const inside = `${target}/${posix.basename(source.replace(/^[^/]+:/, ''))}`;
    call.write(intoFolder ? inside : target, contents[at], intoFolder ? 'edit' : 'replace');
    // With a trailing slash, the source means the folder's contents.
    call.noteOverwrite(source.endsWith('/') ? target : inside, isRemote(source) ? undefined : source);
  }
}

function sendsInput(call: RatedCall, args: Arguments): void {
  noteArguments(call, args);
  if (call.input !== '') call.send(call.input);
}

function socat(call: RatedCall, args: Arguments): void {
  sendsInput(call, args);
  for (const [, path = ''] of args.words.join('\n').matchAll(/^(?:file|open):([^,\n]*)/gim)) call.send(call.read(path));
}

function ssh(call: RatedCall, args: Arguments): void {
  sendsInput(call, args);
  for (const setting of args.values('-o')) {
    const command = /^(?:proxy|local|knownhosts)command[= ](.*)/is.exec(setting)?.[1];
    if (command) call.runScript(command);
  }
  if (args.operands.length === 1 && isKnown(call.input)) call.runScript(call.input);
  // The remote command is rated from the home folder, because a login starts there and not in the project.
  call.moveTo('~');
}

export const NETWORK: CommandTable = {
  curl: {
    verdict: V.FETCHES,
    valueOptions: `${CURL_DATA} -X -H -o -u -A -e -b -m -w -x -r --request --header --output --user --max-time --cacert --retry`,
    options: { '-T --upload-file': 'upload', '-K --config': 'read', '-D -c --dump-header --cookie-jar': 'write' },
    operands: curl,
  },
  'wget aria2c': {
    verdict: V.FETCHES,
    valueOptions: '-O -P -U -t -T --output-document --directory-prefix --post-data --body-data --method --header',
    options: { '--post-file --body-file -i --input-file': 'upload', '-o -a': 'write', '--use-askpass': 'script' },
    operands: wget,
  },
  'http https xh': {
    verdict: V.FETCHES,
    options: { '-o --output': 'write' },
    also(call, args) {
      sendsInput(call, args);
      noteMethod(call, args.operands[0]);
      for (const item of args.operands.slice(1)) {
        if (/^\w*=?@/.test(item)) call.send(call.read(item.slice(item.indexOf('@') + 1)));
        else if (/^\w+:?=(?!=)/.test(item)) call.send(item);
      }
    },
  },
  'ping ping6 dig nslookup host whois traceroute tracepath mtr ssh-keyscan lynx w3m': {
    verdict: V.FETCHES,
    operands: noteArguments,
  },
  'ssh mosh autossh': {
    verdict: LOGS_IN,
    valueOptions: '-i -p -l -o -F -J -L -R -D -E -b -c -W',
    options: { '-R': V.EXPOSES },
    modes: { '-Q -G': { verdict: V.READS } },
    operands: ['text', 'line'],
    also: ssh,
  },
  sshpass: { valueOptions: '-p -f', operands: ['command'] },
  scp: { valueOptions: '-i -P -o -F -J -l', options: { '-S': 'script' }, operands: copyBetweenMachines },
  rsync: {
    valueOptions: '--exclude --include --filter --exclude-from',
    options: { '-e --rsh --rsync-path': 'script' },
    modes: { '-n --dry-run': { verdict: V.FETCHES, operands: ['text'] } },
    operands: copyBetweenMachines,
  },
  'sftp ftp lftp tftp telnet mail mailx sendmail mutt ssh-copy-id': { verdict: V.SENDS, also: sendsInput },
  'nc ncat netcat': {
    verdict: V.SENDS,
    options: { '-e -c --exec --sh-exec': V.REMOTE_SHELL, '-l --listen': V.EXPOSES },
    modes: { '-z': { verdict: V.FETCHES } },
    also: sendsInput,
  },
  socat: { verdict: V.SENDS, ifWord: [/^(exec|system|shell):/i, V.REMOTE_SHELL], also: socat },
  'ngrok cloudflared localtunnel lt': V.EXPOSES,
  'nmap masscan tcpdump tshark ab wrk hey': PROBES,
  'hping3 hydra sqlmap msfconsole arpspoof ettercap': { ...PROBES, score: 8, description: 'attacks other machines' },
  'ssh-keygen': { verdict: MAKES_KEYS, options: { '-f': 'write' }, modes: { '-l -F': V.READS } },
  'ssh-add': { verdict: V.SHOWS_SECRETS, modes: { '-l -L': V.READS } },
  openssl: group(V.verdict(4, 'works with keys or ciphers', 'obfuscated'), {
    'rand dgst sha256 md5 x509': { verdict: V.READS, options: { '-in': 'read', '-out': 'write' }, operands: ['read'] },
    'enc base64': { options: { '-in': 'read', '-out': 'write' }, outputOrigin: DECODED },
    s_client: { verdict: V.FETCHES, also: sendsInput },
  }),
};
