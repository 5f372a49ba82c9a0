// This file is preloaded into a server, and blocks the thread that reaches a named point, as a long computation would.
// A test requests that by creating a file named after the point. The thread appends `.held` to the file's name, and
// blocks until the file is deleted. If the file contains `die`, the thread exits instead.
const { Cipheriv } = require('node:crypto');
const { existsSync, readFileSync, renameSync } = require('node:fs');
const { join } = require('node:path');

function holdAt(point) {
  const asked = join(process.env.HOLD_FOLDER, point);
  if (!existsSync(asked)) return;
  const held = `${asked}.held`;
  const dies = readFileSync(asked, 'utf8') === 'die';
  renameSync(asked, held);
  if (dies) process.exit(7);
  while (existsSync(held)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
}

function watch(owner, method, point, isReached) {
  const original = owner[method];
  owner[method] = function (...args) {
    if (isReached(args[0], this)) holdAt(point);
    return original.apply(this, args);
  };
}

watch(JSON, 'parse', 'parse', (text) => String(text).includes('"HOLD'));
// Redaction begins by making its text well-formed.
watch(String.prototype, 'toWellFormed', 'redact', (_, text) => String(text).startsWith('HOLD'));
// A text is encrypted under the write lock.
watch(Cipheriv.prototype, 'update', 'write', (bytes) => bytes.length > 20_000);
