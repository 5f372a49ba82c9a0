// The examples use a home that is thrown away. Leave `home` out to use your own.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const home = mkdtempSync(join(tmpdir(), 'docket-example-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
