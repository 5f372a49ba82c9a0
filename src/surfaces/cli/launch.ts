#!/usr/bin/env node
import { loadCompiled } from './compile-cache.ts';
import { hookArguments } from './hook-arguments.ts';

const { fileURLToPath } = process.getBuiltinModule('node:url');

const bundle = hookArguments(process.argv.slice(2)) ? 'hook' : 'cli';

loadCompiled(fileURLToPath(new URL(`${bundle}/main.cjs`, import.meta.url)));
