// npm runs this before it packs, and when it installs from a git URL. `npm ci` in a clone leaves building for first use.
import { build } from './set-up.mjs';

if (process.env.npm_command !== 'ci') build();
