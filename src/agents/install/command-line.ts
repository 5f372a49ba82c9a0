import type { Launch } from '../agent.ts';

const PLAIN_WORD = /^[\w/.:-]+$/;

/** Spells a command for a POSIX shell. Forward slashes also suit the Git Bash that Claude Code uses on Windows. */
export function posixCommand({ command, args }: Launch): string {
  const words = [command, ...args].map((word) => (process.platform === 'win32' ? word.replaceAll('\\', '/') : word));
  return words.map((word) => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

/** Spells a command for the system's usual shell, which is PowerShell on Windows. */
export function systemCommand(launch: Launch): string {
  if (process.platform !== 'win32') return posixCommand(launch);
  const quote = (word: string) => (PLAIN_WORD.test(word) ? word : `'${word.replace(/['‘’]/g, '$&$&')}'`);
  return `& ${[launch.command, ...launch.args].map(quote).join(' ')}`;
}
