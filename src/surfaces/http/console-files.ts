import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import { normalisePath, once } from '../../base/index.ts';

const CONTENT_SECURITY_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/**
 * The console's files by URL path. They are read once up front, so that a request's path never reaches the file system.
 */
const builtFiles = once(() => {
  const folder = join(dirname(createRequire(import.meta.url).resolve('#assets/o200k_base.bin')), 'console');
  const paths = existsSync(folder)
    ? readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.includes('.'))
    : [];
  return new Map(paths.map((path) => [`/${normalisePath(path)}`, readFileSync(join(folder, path))]));
});

/**
 * Returns one of the console's files. Other paths outside /assets/ get index.html, because the console routes them in
 * the browser.
 */
export function consoleFile(path: string): Response | undefined {
  const name = builtFiles().has(path) || path.startsWith('/assets/') ? path : '/index.html';
  const bytes = builtFiles().get(name);
  const caching = name.startsWith('/assets/') ? 'public, max-age=31536000, immutable' : 'no-cache';
  return (
    bytes &&
    new Response(bytes, {
      headers: {
        'content-type': getMimeType(name) ?? 'application/octet-stream',
        'content-security-policy': CONTENT_SECURITY_POLICY,
        'cache-control': caching,
      },
    })
  );
}
