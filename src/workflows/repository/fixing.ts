import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import {
  DocketError,
  globMatcher,
  globsSchema,
  isGlob,
  nameSchema,
  pathRulesSchema,
  privacySchema,
} from '../../base/index.ts';
import { type ProjectFiles, readSource } from '../../code/index.ts';
import { unusableReplyError } from '../../models/index.ts';

export const fixSchema = z.strictObject({
  project: z.string().min(1, 'must not be empty'),
  paths: globsSchema.default([]).describe('Files, folders or globs. Defaults to the whole project'),
  include: globsSchema.optional(),
  exclude: pathRulesSchema.optional(),
  check: z.boolean().default(false).describe('Only lists the targets, which needs no model'),
  write: z.boolean().default(false),
  privacy: privacySchema.optional(),
  taskId: nameSchema.optional().describe('The task id for all packets. By default each target has its own'),
  guidance: z.string().max(2000).optional().describe("Added to the model's instructions, such as a house style"),
});
export type FixRequest = z.output<typeof fixSchema>;

export const modeOf = ({ check, write }: { check?: boolean; write: boolean }): string =>
  check ? 'check' : write ? 'write' : 'diff';

/** Lists the files that the request selects and that `accept` allows, except generated and unreadable ones. */
export function filesToFix(
  files: ProjectFiles,
  { paths: given, check, write }: FixRequest,
  maxFileBytes: number,
  accept: (path: string) => boolean,
): string[] {
  if (check && write) throw new DocketError('invalid_input', 'check writes nothing, so it cannot go with write');
  const { root } = files.project;
  const matchers = given.map((pattern) => {
    const isThere = existsSync(resolve(root, pattern));
    if (!isThere && isGlob(pattern)) return globMatcher([pattern]);
    if (!isThere) throw new DocketError('not_found', `There is no file ${pattern} in the project ${root}`);
    const place = files.locate(pattern).replace(/^\.$/, '');
    return (path: string) => place === '' || path === place || path.startsWith(`${place}/`);
  });
  return files
    .paths()
    .filter((path) => accept(path) && (given.length === 0 || matchers.some((matches) => matches(path))))
    .filter((path) => readSource(join(root, path), maxFileBytes).cause === undefined);
}

/**
 * Rejects generated text that looks like a secret. Even a made-up credential in a comment would trigger secret
 * scanners.
 */
export function assertNoSecret({ redact }: ProjectFiles, text: string): void {
  if (redact(text).findings.length > 0) throw unusableReplyError('text', 'it holds something that looks like a secret');
}
