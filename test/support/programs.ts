import { spawnSync } from 'node:child_process';

export const HAS_PYTEST = spawnSync('python3', ['-c', 'import pytest']).status === 0;
