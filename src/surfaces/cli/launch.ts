#!/usr/bin/env node
import { loadCompiled } from './compile-cache.ts';

const { fileURLToPath } = process.getBuiltinModule('node:url');

loadCompiled(fileURLToPath(new URL('cli/main.cjs', import.meta.url)));
