import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DocketError, messageOf } from '../../base/index.ts';
import { findBash } from './bash.ts';
import { KeptOutput } from './kept-output.ts';

export class CommandOutcome {
  readonly output: string;
  /** Null if a signal ended it. */
  readonly exitCode: number | null;

  constructor(output: string, exitCode: number | null) {
    this.output = output;
    this.exitCode = exitCode;
  }
}

/** Named one by one, since no pattern would know every variable that holds a key. */
const HARMLESS =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|TMPDIR|TE?MP|CI|VIRTUAL_ENV|CONDA_PREFIX|PYENV_ROOT|GO(PATH|ROOT|CACHE)|(CARGO|RUSTUP|JAVA)_HOME|XDG_(CACHE|CONFIG|DATA)_HOME|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(LOCAL)?APPDATA)$/i;
const DRAIN_MILLISECONDS = 500;

/** In a process group of its own, all of which is ended when the command ends or the signal aborts. */
export async function runCommand(
  command: string,
  cwd: string,
  passEnv: readonly string[],
  signal: AbortSignal,
): Promise<CommandOutcome> {
  const passed = Object.entries(process.env).filter(([name]) => HARMLESS.test(name) || passEnv.includes(name));
  const isWindows = process.platform === 'win32';
  const child = spawn(command, {
    cwd,
    env: { ...Object.fromEntries(passed), NO_COLOR: '1', PAGER: 'cat', GIT_TERMINAL_PROMPT: '0' },
    shell: findBash(),
    detached: !isWindows,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const endGroup = () => {
    if (child.pid === undefined) return;
    if (isWindows) return void spawn('taskkill', ['/pid', String(child.pid), '/t', '/f']).on('error', () => {});
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has ended already.
    }
  };
  const output = new KeptOutput();
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => output.add(chunk));
  signal.addEventListener('abort', endGroup);
  process.once('exit', endGroup);
  try {
    const closed = once(child, 'close').catch(() => {});
    const [exitCode] = await once(child, 'exit');
    endGroup();
    // A process that left the group may hold the pipes open for ever.
    await Promise.race([closed, sleep(DRAIN_MILLISECONDS, undefined, { ref: false })]);
    return new CommandOutcome(output.toString(), exitCode);
  } catch (cause) {
    throw new DocketError('invalid_input', `The command cannot be started: ${messageOf(cause)}`, { cause });
  } finally {
    signal.removeEventListener('abort', endGroup);
    process.off('exit', endGroup);
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  }
}
