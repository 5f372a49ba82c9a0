import { ensureBuilt } from './set-up.mjs';

ensureBuilt();
// npm runs scripts in the package's folder, but paths mean the folder that the user is in.
if (process.env.npm_lifecycle_event === 'start' && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
await import(new URL('../dist/cli.js', import.meta.url).href);
