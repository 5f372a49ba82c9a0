import { groupBy, plural } from '../../base/index.ts';
import type { Definition } from '../graph/results.ts';
import { findTarget, formatList } from '../named/find-definitions.ts';
import { grammarOf, unparsedLanguageOf } from '../outline/languages.ts';
import type { CodeSymbol } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import type { CodeReference } from './results.ts';

/** A reference before its text is masked. */
export interface ReferenceSite extends Pick<CodeReference, 'line' | 'certain' | 'relation'> {
  file: SourceFile;
  enclosing: CodeSymbol | undefined;
}

/** A symbol's definitions and every line that refers to it. */
export interface ReferenceSites {
  definitions: [Definition, ...Definition[]];
  /**
   * The certain references, then those that match by name, then mentions in unparsed code. Each group is sorted by
   * path.
   */
  sites: ReferenceSite[];
  /** The documents, config files and code in other languages that mention the name. */
  otherPaths: string[];
  notes: string[];
}

/** The reasons for leaving out a file that may well contain references, unlike an ignored or binary file. */
const UNSEARCHED: Record<string, string> = {
  generated: 'generated',
  too_large: 'too large',
  unreadable: 'unreadable',
  local_only: 'localOnly',
  forbidden_path: 'forbidden',
  scope: 'out of scope',
};

/** Finds every line that refers to a symbol, and reports the files in which that cannot be decided. */
export async function findSites(workspace: Workspace, symbol: string): Promise<ReferenceSites> {
  const { graph, request } = workspace;
  const definitions = await findTarget(workspace, symbol, 'symbol');
  const { references } = await graph.referencesTo(definitions);
  const { name } = definitions[0].symbol;
  const family = grammarOf(definitions[0].file.path)?.family;
  const word = new RegExp(`(?<!\\w)${name.replace(/[^\w]/g, '\\$&')}(?!\\w)`);

  const mentions: ReferenceSite[] = [];
  const otherPaths: string[] = [];
  for (const path of graph.filesMentioning(name)) {
    const file = workspace.open(path);
    const isOwnFamily = grammarOf(path)?.family === family;
    if (!file || !word.test(file.text) || (isOwnFamily && (await file.parsed()))) continue;
    const lines = file.maskedLines(request.redact).flatMap((text = '', at) => (word.test(text) ? at + 1 : []));
    if (isOwnFamily || unparsedLanguageOf(path)) {
      for (const line of lines)
        mentions.push({ file, line, certain: false, relation: 'mention', enclosing: undefined });
    } else if (lines.length > 0) otherPaths.push(path);
  }
  const sites = [...references.filter(({ certain }) => certain), ...references.filter(({ certain }) => !certain)];
  return { definitions, sites: [...sites, ...mentions], otherPaths, notes: describeUnsearched(workspace, family) };
}

export const describeOtherPaths = (paths: string[], name: string): string[] =>
  paths.length > 0
    ? [`${name} is also in ${plural(paths.length, 'file')} of prose, config or other languages: ${formatList(paths)}.`]
    : [];

function describeUnsearched(workspace: Workspace, family: string | undefined): string[] {
  const unsearched = workspace
    .exclusions()
    .filter(({ path = '', reason }) => reason in UNSEARCHED && grammarOf(path)?.family === family);
  const counts = [...groupBy(unsearched, ({ reason }) => reason)].map(
    ([reason, files]) => `${files.length} ${UNSEARCHED[reason]}`,
  );
  return counts.length > 0 ? [`Files of this language that were not searched: ${counts.join(', ')}.`] : [];
}
