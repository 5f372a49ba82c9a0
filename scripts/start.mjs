import { ensureBuilt } from './set-up.mjs';

ensureBuilt();
// npm runs scripts in the package's folder, but the user's paths are relative to the folder where npm was started.
if (process.env.npm_lifecycle_event === 'start' && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
await import(new URL('../dist/cli.js', import.meta.url).href);
