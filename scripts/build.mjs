import { build, ensureInstalled } from './set-up.mjs';

ensureInstalled();
build();
