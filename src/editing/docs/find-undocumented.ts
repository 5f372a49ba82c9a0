import { DocketError } from '../../base/index.ts';
import { languageOf } from '../../code/index.ts';
import { readTree } from '../parsing.ts';
import type { Convention, Undocumented } from './convention.ts';
import { go } from './languages/go.ts';
import { java } from './languages/java.ts';
import { javascript } from './languages/javascript.ts';
import { python } from './languages/python.ts';
import { rust } from './languages/rust.ts';

const CONVENTIONS = new Map<string, Convention>(
  Object.entries({ ts: javascript, tsx: javascript, js: javascript, python, go, java, rust }),
);

export const conventionOf = (path: string): Convention | undefined => CONVENTIONS.get(languageOf(path));

export const canDocument = (path: string): boolean => conventionOf(path) !== undefined;

/**
 * Lists a file's undocumented definitions in text order. Skips any whose doc could not be added without moving other
 * code.
 */
export async function findUndocumented(path: string, text: string): Promise<Undocumented[]> {
  const convention = conventionOf(path);
  if (!convention) return [];
  const sites = await readTree(path, text, (root) => convention.sites(root, text));
  if (!sites) throw unparsable(path);
  const language = languageOf(path);
  return sites.map(({ name, kind, startLine, endLine }) => ({ name, kind, startLine, endLine, language }));
}

export const unparsable = (path: string): DocketError =>
  new DocketError('invalid_input', `Cannot document ${path}: the parser cannot get through it`);
