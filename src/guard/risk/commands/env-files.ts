import { posix } from 'node:path';
import type { RatedCall } from '../call.ts';
import { isKnown } from '../values.ts';
import { CHANGES, DISCARDS } from '../verdicts.ts';

const RUNTIME = /^(node|nodejs|tsx|ts-node|bun|deno)$/;
/** Matches arguments with which the command supplies its own code, which could print the variables. */
const BRINGS_CODE =
  /^(-[a-z]*[epi][a-z]*(=.*)?|--(eval|print|interactive)(=.*)?|-|eval|repl|exec|x)$|data:|\/(dev|proc)\/|[\s;(]/s;
const ENV_FILE = /^\.env(\.[\w-]+)*$/;
const TEMPLATE = /^\.?env(\.[\w-]+)*\.(example|sample|template|dist)$/;

/**
 * Removes `--env-file` from a command if a runtime only loads the file for an existing program, and the context allows
 * that.
 */
export function withoutEnvFiles({ scope: { analysis }, input }: RatedCall, words: string[]): string[] {
  if (!analysis.context.allowsEnvFiles || !RUNTIME.test(words[0] ?? '')) return words;
  if (input !== '' || analysis.contents.size > 0 || words.some((word) => !isKnown(word) || BRINGS_CODE.test(word)))
    return words;
  const namesEnvFile = (path = '') => ENV_FILE.test(posix.basename(path));
  return words.filter((word, at) => {
    if (word === '--env-file') return !namesEnvFile(words[at + 1]);
    const path = words[at - 1] === '--env-file' ? word : /^--env-file(?:-if-exists)?=(.*)/.exec(word)?.[1];
    return !namesEnvFile(path);
  });
}

/**
 * Rates copying a template such as `.env.example` to `.env`, which reveals no secret. Returns false for any other copy.
 */
export function copiesEnvTemplate(call: RatedCall, source: string, target: string, overwrites: boolean): boolean {
  const { context, contents } = call.scope.analysis;
  const isNamed = (path: string, name: RegExp) =>
    name.test(posix.basename(path)) && call.locationOf(path) === 'project';
  if (!context.disk || contents.has(call.resolve(source))) return false;
  if (!isNamed(source, TEMPLATE) || !isNamed(target, ENV_FILE) || TEMPLATE.test(posix.basename(target))) return false;
  if (posix.dirname(call.resolve(source)) !== posix.dirname(call.resolve(target))) return false;
  call.note(overwrites && context.disk.exists(call.resolve(target)) ? DISCARDS : CHANGES, target);
  return true;
}
