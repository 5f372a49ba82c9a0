import { setOf } from '../values.ts';
import type { CodeLanguage } from './languages.ts';

export type Effect = keyof typeof EFFECTS | 'unknown';

/**
 * Builds a pattern from a list of names. A name matches the end of a dotted name, or the whole of it after `^`. A `*`
 * matches any word characters.
 */
const names = (list: string): RegExp =>
  new RegExp(`(?:^|\\.)(?:${list.trim().replaceAll('.', '\\.').replaceAll('*', '\\w*').split(/\s+/).join('|')})$`);

/** The calls that have each effect. The first match decides. */
const EFFECTS = {
  load: '^__import__ import_module',
  spawn: `
    child_process.* execSync execFileSync spawnSync ^exec ^execFile ^spawn ^execa* execa.* shelljs.exec ^\\$ Bun.spawn
    Bun.\\$ Deno.Command Deno.run os.system os.popen os.exec* os.spawn* os.posix_spawn* pty.spawn create_subprocess_*
    subprocess.(run|call|check_*|Popen|get*) exec.Command* syscall.Exec os.StartProcess Runtime.getRuntime.exec
    (rt|runtime).exec ProcessBuilder ProcessBuilder.command ^(std.|tokio.)?(process.)?Command.new ^system ^shell_exec
    ^passthru ^popen ^proc_open ^pcntl_exec IO.popen Open3.* Process.spawn`,
  evaluate: `
    ^eval ^Function vm.run* vm.Script ^(instance|class|module)_eval (pickle|marshal|dill).loads? Marshal.load
    ^create_function runpy.run_* [eE]ngine.eval ^include`,
  'delete-tree': `
    rmtree removedirs rimraf(Sync|.sync)? fs.(remove|emptyDir)(Sync)? RemoveAll remove_dir_all rm_rf rm_r remove_dir
    remove_entry* deleteDirectory deleteRecursively cleanDirectory`,
  delete: `
    unlink(Sync)? (fs|fsp|promises).rm rmSync rmdir(Sync)? os.[rR]emove Deno.remove* remove_file Files?.delete*
    FileUtils.rm(_f)? (os|fs).truncate*`,
  copy: 'shutil.(copy*|move) os.([rR]ename|replace|symlink) (fs|Files|FileUtils).(copy*|cp*|rename*|move|mv|symlink*)',
  write: `
    [wW]riteFile(Sync)? appendFile(Sync)? writeTextFile* createWriteStream write_(text|bytes) (fs|Bun|File|IO).write
    Files.write* os.(Create|OpenFile|Mkdir*|makedirs|mkdir) mkdirSync fs.mkdir File.create FileWriter FileOutputStream
    ^file_put_contents (os|fs|File|FileUtils).[cC]h(mod|own)*`,
  send: `
    (requests|httpx|axios|got|ky|http|HTTP|session|client|superagent).([pP]ost*|put|patch) sendBeacon smtplib.*
    sendmail sendMail ftplib.*`,
  socket: `
    socket.(socket|create_connection) net.(connect|createConnection|Socket|Dial*) ^(TCP)?Socket(.new|.open)?
    TcpStream.connect ^fsockopen`,
  fetch: `
    ^(node-)?fetch (requests|httpx|aiohttp|axios|got|ky|undici|urllib3|reqwest|ureq|reqwest.blocking|reqwest.Client).*
    ^axios ^got urlopen urlretrieve https?.(get|request|Get|Head|NewRequest*) HTTPS?Connection ^WebSocket XMLHttpRequest
    HttpClient.* openConnection openStream Net.HTTP.* URI.open ^curl_(init|exec)`,
  open: '^f?open (io|os|codecs|File|fs).[oO]pen(Sync)? File.new',
  read: `
    [rR]eadFile(Sync)? readTextFile* createReadStream read_(text|bytes|to_string|csv|json) (fs|File|IO).read(lines)?
    Files.(read*|lines) FileReader FileInputStream Bun.file ^file(_get_contents)? ^readfile load_dotenv dotenv_values`,
  decode: `
    b(16|32|64|85)decode ^atob base64_decode decode64 DecodeString fromhex unhexlify decompress gzinflate codecs.decode
    Buffer.from fromCharCode`,
  query: 'execute(script|Update|many)? query [eE]xec executeRaw* raw',
  signal: '(os|process|Process).kill* syscall.Kill',
  fork: 'os.fork ^fork',
  reflect: '^getattr ^globals ctypes.* process.(binding|dlopen) constructor ^__subclasses__ __subclasses__',
  print: '^p?print ^puts ^p console.* Print(ln|f)? println ^var_dump ^print_r',
  join: 'path.(join|resolve) (filepath|path).Join File.join Paths.get Path.of ^(pathlib.)?Path joinpath',
  home: 'os.homedir Path.home UserHomeDir home_dir Dir.home',
  same: 'expanduser expand_path abspath realpath ^str ^String ^File Path.new PathBuf.from String.from shlex.split',
};
const PATTERNS = Object.entries(EFFECTS).map(([effect, list]) => [effect as Effect, names(list)] as const);

export function effectOf(name: string, language: CodeLanguage): Effect | undefined {
  if (language === 'python' && /^exec(file)?$/.test(name)) return 'evaluate';
  if ((language === 'typescript' || language === 'tsx') && /^(require|import)$/.test(name)) return 'load';
  return PATTERNS.find(([, pattern]) => pattern.test(name))?.[0];
}

/** Built-ins and standard library functions that only compute or inspect. */
export const HARMLESS_CALL = names(`
  ^(len|range|sum|min|max|abs|round|sorted|reversed|enumerate|zip|any|all|int|float|bool|bytes|list|dict|set|tuple|repr)
  ^(type|isinstance|hasattr|dir|chr|ord|hex|bin|pow|divmod|next|iter|input|exit|Number|Boolean|BigInt|Date|Map|Set|URL)
  ^(RegExp|*Error|parse(Int|Float)|btoa|(en|de)codeURI*|structuredClone|pp|strlen|json_(en|de)code|phpversion|date)
  ^(Math|JSON|Object|Array|Number|Date|Intl|Buffer|Time|SecureRandom|os.path|path|url|assert|crypto)(.*)+
  ^(json|re|math|time|datetime|random|string|collections|itertools|platform|hashlib|base64|uuid|csv|decimal)(.*)+
  ^(statistics|textwrap|pprint|secrets|glob|tomllib|sysconfig|urllib.parse)(.*)+ std(out|err).(write|flush)
  ^os.(get*|listdir|walk|scandir|l?stat|cpu*|uname|platform|arch|type|release|hostname|tmpdir|*mem) shutil.which
  ^(process|sys).(exit|cwd|uptime|memoryUsage|get*) fs.(exists|l?stat|readdir)(Sync)? stdin.on
  ^str ^String console.log util.(inspect|format)
`);
/** Methods of strings and collections, which are harmless on a value that the code itself created. */
export const HARMLESS_METHOD = names(`
  get keys values items entries has includes (index|count|find|match|search|test|group)(Of|Index|All|all|s)? length size
  map flat(Map)? filter reduce forEach each select some every sort reverse slice concat push append extend add first last
  split(lines)? join [lr]?strip trim* pad* replace(All)? repeat format (upp|low)er (up|down)case (starts|ends)[wW]ith
  to([A-Z]*String|String|Fixed|(Upp|Low)erCase|_[sifah]|_json) (en|de)code read(lines?)? close exists is_(file|dir)
  iterdir r?glob (hex)?digest strftime isoformat inspect then catch sum min max uniq
`);

/** Modules whose import runs none of the project's code. */
const FAMILIAR_MODULES = setOf(`
  os sys re io json math time datetime random string collections itertools functools pathlib platform hashlib base64
  uuid csv decimal statistics textwrap pprint typing secrets glob shutil subprocess urllib tomllib sysconfig
  fs path util crypto url assert child_process process
`);

export const isFamiliarModule = (name: string): boolean =>
  name.endsWith('.json') || FAMILIAR_MODULES.has(name.replace(/\..*/s, ''));
