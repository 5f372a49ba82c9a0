import { DocketError } from '../../base/index.ts';
import { readTree } from '../parsing.ts';
import type { Convention, DocSite, Undocumented } from './convention.ts';
import { conventionOf, unparsable } from './find-undocumented.ts';
import { hazardIn } from './hazards.ts';
import { type OffsetRange, shapeOf } from './program-shape.ts';

/** A doc comment to add to a definition. */
export interface NewDoc {
  /** The definition, as `findUndocumented` returned it for the same text. */
  target: Undocumented;
  doc: string;
}

/**
 * Inserts doc comments, and changes no existing line. Throws unless the result is the same program with each target
 * documented.
 */
export async function addDocs(path: string, text: string, docs: readonly NewDoc[]): Promise<string> {
  if (docs.length === 0) return text;
  const convention = conventionOf(path);
  if (!convention) throw new DocketError('invalid_input', `Cannot document ${path}: its language is not supported`);
  const read = (source: string, spans?: OffsetRange[]) =>
    readTree(path, source, (root) => ({ sites: convention.sites(root, source), shape: shapeOf(root, source, spans) }));

  const before = await read(text);
  if (!before) throw unparsable(path);
  const { result, spans } = insert(text, pairWithSites(path, docs, before.sites), convention);
  const after = await read(result, spans);
  if (after?.shape === before.shape && after.sites.length === before.sites.length - docs.length) return result;
  throw new DocketError('model_error', `With the new docs, ${path} would not parse as the same program`);
}

function pairWithSites(path: string, docs: readonly NewDoc[], sites: DocSite[]): { site: DocSite; doc: string }[] {
  const keyOf = ({ name, startLine }: DocSite | Undocumented): string => `${startLine} ${name}`;
  const open = new Map(sites.map((site) => [keyOf(site), site]));
  return docs.map(({ target, doc }) => {
    const site = open.get(keyOf(target));
    if (!site) {
      throw new DocketError('invalid_input', `${path} has no undocumented ${target.name} at line ${target.startLine}`);
    }
    open.delete(keyOf(target));
    const problem = doc.trim() ? hazardIn(doc, target.language) : 'it is empty';
    if (problem) throw new DocketError('model_error', `Cannot use the doc for ${target.name}: ${problem}`);
    return { site, doc };
  });
}

function insert(text: string, docs: { site: DocSite; doc: string }[], convention: Convention) {
  const spans: OffsetRange[] = [];
  let result = '';
  let done = 0;
  for (const { site, doc } of docs.toSorted((a, b) => a.site.offset - b.site.offset)) {
    result += text.slice(done, site.offset);
    const start = result.length;
    for (const line of convention.render(doc, site, text)) result += line ? `${site.indent}${line}\n` : '\n';
    spans.push({ start, end: result.length });
    done = site.offset;
  }
  return { result: result + text.slice(done), spans };
}
