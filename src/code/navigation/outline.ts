import { DocketError, plural } from '../../base/index.ts';
import { singleFileNamedBy } from '../named/whole-files.ts';
import { grammarOf } from '../outline/languages.ts';
import type { CodeSymbol } from '../outline/symbol.ts';
import type { Workspace } from '../workspace.ts';
import { lineOfName } from './hit.ts';
import { describeLines, excerptOf, maskName } from './masking.ts';
import { type DraftPage, describePosition, type PageQuery, pageOf } from './record-page.ts';
import type { Outline, OutlineItem, RecordedPageFields } from './results.ts';

/** Builds a page of the symbols in the file that the task names. */
export async function draftOutline(
  workspace: Workspace,
  paging: PageQuery,
): Promise<DraftPage<Omit<Outline, keyof RecordedPageFields>>> {
  const { task, redact } = workspace.request;
  const [given = ''] = task.files;
  const file = singleFileNamedBy(given, workspace);
  if (!file) throw refusal(given, workspace);
  const symbols = await file.symbols();
  const page = pageOf(symbols, paging);
  const items = page.items.map(
    (symbol): OutlineItem => ({
      name: maskName(symbol.name, file, symbol, redact),
      kind: symbol.kind,
      startLine: symbol.start,
      endLine: symbol.end,
      symbol: maskName(symbol.qualifiedName, file, symbol, redact),
      depth: depthOf(symbol),
      signature: excerptOf(file, { start: lineOfName(file, symbol), end: symbol.signature.end }, redact, symbol.name),
    }),
  );
  const path = redact(file.path).text;
  const unparsed =
    (await file.whyUnparsed()) ??
    (symbols.length === 0 && !grammarOf(file.path)
      ? 'it has no definitions or headings that Docket parses'
      : undefined);
  return {
    result: { ...page, items, path, lines: file.lines.length, total: symbols.length },
    lines: [
      `${path}: ${plural(file.lines.length, 'line')}${unparsed ? '' : `, ${plural(symbols.length, 'symbol')}`}`,
      ...items.map(describeItem),
      ...describePosition(page, paging),
    ],
    paths: [file.path],
    notes: [
      ...(await workspace.notesOn(file, true)),
      ...(unparsed ? [`${file.path} has no outline, because ${unparsed}. Search it, or read it by line ranges.`] : []),
    ],
  };
}

function refusal(given: string, workspace: Workspace): DocketError {
  const { reason = '', detail } = workspace.exclusions().find(({ named }) => named) ?? {};
  const code = ['forbidden_path', 'local_only', 'link'].includes(reason) ? 'forbidden' : 'invalid_input';
  return new DocketError(code, `${given} cannot be outlined: ${detail}`);
}

const depthOf = ({ parent }: CodeSymbol): number => (parent ? depthOf(parent) + 1 : 0);

function describeItem(item: OutlineItem, at: number, items: readonly OutlineItem[]): string {
  const { name, kind, startLine, endLine, depth, signature } = item;
  // When a type is written on one line, all its members have that line as their signature. It is shown only once.
  const isRepeat = items[at - 1]?.signature === signature;
  const label = signature.includes(name) && !isRepeat ? signature.replace(/\s*\{$/, '') : `${kind} ${name}`;
  return `${'  '.repeat(depth)}${describeLines(startLine, endLine)} ${label}`;
}
