import { spawnSync } from 'node:child_process';

export const HAS_PYTEST = spawnSync('python3', ['-c', 'import pytest']).status === 0;

export const CHROMIUM = spawnSync('which', ['chromium'], { encoding: 'utf8' }).stdout?.trim();

export const HAS_PTY = spawnSync('python3', ['-c', 'import pty']).status === 0;

export const HAS_OPENSSL = spawnSync('openssl', ['version']).status === 0;
