import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DocketError, messageOf } from '../../base/index.ts';
import { findBash } from './bash.ts';
import { BoundedOutput } from './bounded-output.ts';

/** The result of a command. It is a class so that it can be distinguished from a custom tool's return value. */
export class CommandOutcome {
  readonly output: string;
  /** The exit code, or null if a signal ended the command. */
  readonly exitCode: number | null;

  constructor(output: string, exitCode: number | null) {
    this.output = output;
    this.exitCode = exitCode;
  }
}

/**
 * The environment variables that commands receive. This is an allowlist, because no pattern could match every variable
 * that holds a key.
 */
const ALLOWED_VARIABLES =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|TMPDIR|TE?MP|CI|VIRTUAL_ENV|CONDA_PREFIX|PYENV_ROOT|GO(PATH|ROOT|CACHE)|(CARGO|RUSTUP|JAVA)_HOME|XDG_(CACHE|CONFIG|DATA)_HOME|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(LOCAL)?APPDATA)$/i;
const DRAIN_MILLISECONDS = 500;

/** Runs a command in its own process group. The whole group is killed when the command ends or the signal aborts. */
export async function runCommand(
  command: string,
  cwd: string,
  passEnv: readonly string[],
  signal: AbortSignal,
): Promise<CommandOutcome> {
  const passed = Object.entries(process.env).filter(([name]) => ALLOWED_VARIABLES.test(name) || passEnv.includes(name));
  const isWindows = process.platform === 'win32';
  const child = spawn(command, {
    cwd,
    env: { ...Object.fromEntries(passed), NO_COLOR: '1', PAGER: 'cat', GIT_TERMINAL_PROMPT: '0' },
    shell: findBash(),
    detached: !isWindows,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const killGroup = () => {
    if (child.pid === undefined) return;
    if (isWindows) return void spawn('taskkill', ['/pid', String(child.pid), '/t', '/f']).on('error', () => {});
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The error is ignored, because it means that the process group has already exited.
    }
  };
  const output = new BoundedOutput();
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => output.add(chunk));
  signal.addEventListener('abort', killGroup);
  process.once('exit', killGroup);
  try {
    const closed = once(child, 'close').catch(() => {});
    const [exitCode] = await once(child, 'exit');
    killGroup();
    // The wait is limited, because a process that left the group may keep the pipes open forever.
    await Promise.race([closed, sleep(DRAIN_MILLISECONDS, undefined, { ref: false })]);
    return new CommandOutcome(output.toString(), exitCode);
  } catch (cause) {
    throw new DocketError('invalid_input', `The command cannot be started: ${messageOf(cause)}`, { cause });
  } finally {
    signal.removeEventListener('abort', killGroup);
    process.off('exit', killGroup);
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  }
}
