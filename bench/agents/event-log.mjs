// Wraps the `docket` command, and appends each hook's event and answer to events.jsonl next to the home folder.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CLI = new URL('../../dist/cli.js', import.meta.url);

if (process.argv[2] === 'hook') {
  const input = readFileSync(0, 'utf8');
  const args = [fileURLToPath(CLI), ...process.argv.slice(2)];
  const { stdout, status } = spawnSync(process.execPath, args, { input, encoding: 'utf8', stdio: ['pipe', 'pipe', 2] });
  const line = JSON.stringify({ event: JSON.parse(input), answer: stdout && JSON.parse(stdout) });
  appendFileSync(join(homedir(), '../events.jsonl'), `${line}\n`);
  process.stdout.write(stdout);
  process.exitCode = status;
} else await import(CLI);
