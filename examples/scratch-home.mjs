// The examples use a temporary home folder. Omit `home` to use your own.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const home = mkdtempSync(join(tmpdir(), 'docket-example-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
