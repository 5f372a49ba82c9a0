// npm runs this script before it packs, and when it installs from a git URL. After `npm ci` in a clone, the build is
// deferred until first use.
import { build } from './set-up.mjs';

if (process.env.npm_command !== 'ci') build();
