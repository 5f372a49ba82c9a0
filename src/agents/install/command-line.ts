import type { Launch } from '../agent.ts';

const PLAIN_WORD = /^[\w/.:-]+$/;

/** Quotes a command for a POSIX shell. Forward slashes also work in the Git Bash that Claude Code uses on Windows. */
export function posixCommand({ command, args }: Launch): string {
  const words = [command, ...args].map((word) => (process.platform === 'win32' ? word.replaceAll('\\', '/') : word));
  return words.map((word) => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

/** Quotes a command for the system's default shell, which is PowerShell on Windows. */
export function systemCommand(launch: Launch): string {
  if (process.platform !== 'win32') return posixCommand(launch);
  const quote = (word: string) => (PLAIN_WORD.test(word) ? word : `'${word.replace(/['‘’]/g, '$&$&')}'`);
  return `& ${[launch.command, ...launch.args].map(quote).join(' ')}`;
}
