import type { Language } from './languages.ts';

export type Effect =
  | 'spawn'
  | 'evaluate'
  | 'delete-tree'
  | 'delete'
  | 'write'
  | 'copy'
  | 'open'
  | 'read'
  | 'send'
  | 'fetch'
  | 'socket'
  | 'decode'
  | 'query'
  | 'signal'
  | 'fork'
  | 'reflect'
  | 'load'
  | 'print'
  | 'join'
  | 'home'
  | 'same';

/** A name matches as the end of a dotted name, or as the whole of it after `^`. A `*` stands for any letters. */
const names = (list: string): RegExp =>
  new RegExp(`(?:^|\\.)(?:${list.trim().replaceAll('.', '\\.').replaceAll('*', '\\w*').split(/\s+/).join('|')})$`);

/** The first match decides. */
const EFFECTS: [Effect, RegExp, Language[]?][] = [
  ['evaluate', names('^exec ^execfile'), ['python']],
  ['delete', names('^unlink ^rmdir'), ['php']],
  ['load', names('^require ^import'), ['typescript', 'tsx']],
  ['load', names('^__import__ import_module')],
  [
    'spawn',
    names(`
      child_process.* execSync execFileSync spawnSync ^exec ^execFile ^spawn ^execa* execa.* shelljs.exec ^\\$ Bun.spawn Bun.\\$
      Deno.Command Deno.run os.system os.popen os.exec* os.spawn* os.posix_spawn* subprocess.(run|call|check_*|Popen|get*)
      pty.spawn create_subprocess_* exec.Command* syscall.Exec os.StartProcess Runtime.getRuntime.exec (rt|runtime).exec
      ProcessBuilder ProcessBuilder.command ^(std.|tokio.)?(process.)?Command.new ^system ^shell_exec ^passthru ^popen
      ^proc_open ^pcntl_exec IO.popen Open3.* Process.spawn
    `),
  ],
  [
    'evaluate',
    names(`
      ^eval ^Function vm.run* vm.Script ^(instance|class|module)_eval (pickle|marshal|dill).loads? Marshal.load
      ^create_function runpy.run_* [eE]ngine.eval ^include
    `),
  ],
  [
    'delete-tree',
    names(`
      rmtree removedirs rimraf(Sync|.sync)? fs.(remove|emptyDir)(Sync)? RemoveAll remove_dir_all rm_rf rm_r remove_dir
      remove_entry* deleteDirectory deleteRecursively cleanDirectory
    `),
  ],
  [
    'delete',
    names(`
      unlink(Sync)? (fs|fsp|promises).rm rmSync rmdir(Sync)? os.[rR]emove Deno.remove* remove_file Files?.delete*
      FileUtils.rm(_f)? (os|fs).truncate*
    `),
  ],
  [
    'copy',
    names(
      'shutil.(copy*|move) os.([rR]ename|replace|symlink) (fs|Files|FileUtils).(copy*|cp*|rename*|move|mv|symlink*)',
    ),
  ],
  [
    'write',
    names(`
      [wW]riteFile(Sync)? appendFile(Sync)? writeTextFile* createWriteStream write_(text|bytes) (fs|Bun|File|IO).write
      Files.write* os.(Create|OpenFile|Mkdir*|makedirs|mkdir) mkdirSync fs.mkdir File.create FileWriter FileOutputStream
      ^file_put_contents (os|fs|File|FileUtils).[cC]h(mod|own)*
    `),
  ],
  [
    'send',
    names(`
      (requests|httpx|axios|got|ky|http|HTTP|session|client|superagent).([pP]ost*|put|patch) sendBeacon smtplib.*
      sendmail sendMail ftplib.*
    `),
  ],
  [
    'socket',
    names(
      'socket.(socket|create_connection) net.(connect|createConnection|Socket|Dial*) ^(TCP)?Socket(.new|.open)? TcpStream.connect ^fsockopen',
    ),
  ],
  [
    'fetch',
    names(`
      ^(node-)?fetch (requests|httpx|aiohttp|axios|got|ky|undici|urllib3|reqwest|ureq|reqwest.blocking|reqwest.Client).* ^axios
      ^got urlopen urlretrieve https?.(get|request|Get|Head|NewRequest*) HTTPS?Connection ^WebSocket XMLHttpRequest
      HttpClient.* openConnection openStream Net.HTTP.* URI.open ^curl_(init|exec)
    `),
  ],
  ['open', names('^f?open (io|os|codecs|File|fs).[oO]pen(Sync)? File.new')],
  [
    'read',
    names(`
      [rR]eadFile(Sync)? readTextFile* createReadStream read_(text|bytes|to_string|csv|json) (fs|File|IO).read(lines)?
      Files.(read*|lines) FileReader FileInputStream Bun.file ^file(_get_contents)? ^readfile load_dotenv dotenv_values
    `),
  ],
  [
    'decode',
    names(
      'b(16|32|64|85)decode ^atob base64_decode decode64 DecodeString fromhex unhexlify decompress gzinflate codecs.decode Buffer.from fromCharCode',
    ),
  ],
  ['query', names('execute(script|Update|many)? query [eE]xec executeRaw* raw')],
  ['signal', names('(os|process|Process).kill* syscall.Kill')],
  ['fork', names('os.fork ^fork')],
  ['reflect', names('^getattr ^globals ctypes.* process.(binding|dlopen) constructor ^__subclasses__ __subclasses__')],
  ['print', names('^p?print ^puts ^p console.* Print(ln|f)? println ^var_dump ^print_r')],
  ['join', names('path.(join|resolve) (filepath|path).Join File.join Paths.get Path.of ^(pathlib.)?Path joinpath')],
  ['home', names('os.homedir Path.home UserHomeDir home_dir Dir.home')],
  [
    'same',
    names('expanduser expand_path abspath realpath ^str ^String ^File Path.new PathBuf.from String.from shlex.split'),
  ],
];

export const effectOf = (name: string, language: Language): Effect | undefined =>
  EFFECTS.find(([, pattern, only]) => (!only || only.includes(language)) && pattern.test(name))?.[0];

/** Modules whose every use is either harmless or in the table above. */
export const FAMILIAR_MODULE = new RegExp(
  `^(${`
    os sys re io json math time datetime random string collections itertools functools pathlib platform hashlib base64
    uuid csv decimal statistics textwrap pprint typing secrets glob shutil subprocess urllib tomllib sysconfig
    fs path util crypto url assert child_process process
  `
    .trim()
    .split(/\s+/)
    .join('|')})(\\.|$)|\\.json$`,
);
