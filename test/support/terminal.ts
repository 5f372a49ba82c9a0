import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { CLI } from './docket.ts';

const RELAY = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

export const CTRL_C = '\x03';
export const CTRL_D = '\x04';

/** Runs the built command on a pseudo-terminal. Each step waits for a text, and then types its keys. */
export async function onTerminal({ cwd, home }, args, ...steps) {
  const env = { PATH: process.env.PATH, DOCKET_HOME: home };
  const child = spawn('python3', ['-c', RELAY, process.execPath, CLI, ...args], { cwd, env });
  onTestFinished(() => void child.kill());
  const exit = once(child, 'close');
  let [screen, seen] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
  });
  for (const [text, keys] of steps) {
    await vi.waitUntil(() => screen.includes(text, seen), { timeout: 20_000 });
    seen = screen.indexOf(text, seen) + text.length;
    child.stdin.write(keys);
  }
  const [code] = await exit;
  return { code, screen };
}
