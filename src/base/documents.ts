import { isRecord } from './collections.ts';
import { DocketError, messageOf } from './errors.ts';
import { readTextFile } from './text.ts';
import type { ValueOrigin } from './validate.ts';

/** The contents of a YAML or JSON file, with what `validate` needs to report line numbers. */
export interface ParsedDocument {
  value: unknown;
  origin: ValueOrigin;
}

const PATH_LISTS = ['forbidden', 'localOnly', 'exclude'];

export const readDocument = async (path: string): Promise<ParsedDocument> => parseDocument(readTextFile(path), path);

/** Parses YAML or JSON. An empty text gives an empty mapping. `path` is the name that errors use for the text. */
export async function parseDocument(text: string, path: string): Promise<ParsedDocument> {
  const { LineCounter, isMap, isNode, isScalar, isSeq, parseDocument: parse } = await import('yaml');
  const lineCounter = new LineCounter();
  // Pretty errors quote the source, which may hold a secret.
  const document = parse(text, { lineCounter, prettyErrors: false, merge: true });
  const [error] = document.errors;
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    throw new DocketError('invalid_input', `Invalid ${path}: ${error.message} (line ${line})`, { hint: hintFor(text) });
  }
  const lineOf = (keys: readonly PropertyKey[]): number | undefined => {
    const parent = document.getIn(keys.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && camelCase(String(key.value)) === camelCase(String(keys.at(-1))))
          ?.key
      : document.getIn(keys, true);
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined;
  };
  for (const key of PATH_LISTS) {
    // Refuse a path that spans several lines. YAML joins lines that lack "- " into one string, which would match none
    // of their paths.
    const node = document.get(key, true);
    const nodes = isSeq(node) ? node.items : [node];
    const joined = nodes.find(
      (one) => isScalar(one) && text.slice(one.range?.[0], one.range?.[1]).trim().includes('\n'),
    );
    if (!isScalar(joined)) continue;
    const { line } = lineCounter.linePos(joined.range?.[0] ?? 0);
    throw new DocketError('invalid_input', `Invalid ${path}: ${key} has one path over several lines (line ${line})`, {
      hint: 'Start each path with a dash and a space.',
    });
  }
  try {
    return { value: withoutEmptyKeys(document.toJS() ?? {}), origin: { what: path, lineOf } };
  } catch (cause) {
    // A glob such as *.md reads as an alias unless it is quoted.
    const hint = 'Put quotes around values that start with *.';
    throw new DocketError('invalid_input', `Invalid ${path}: ${messageOf(cause)}`, { hint, cause });
  }
}

/** Returns a hint for mistakes that are typical of pasted text, which the parser's message does not explain. */
function hintFor(text: string): string | undefined {
  if (/^\s*```/.test(text)) return 'Remove the ``` lines around it.';
  if (/"[^"\n]*\\[^"\n]*"/.test(text)) return 'In double quotes a backslash starts an escape. Write paths with /.';
  const space = text.search(/^ *\u00a0|[:-]\u00a0/m);
  if (space < 0) return undefined;
  return `Line ${text.slice(0, space).split('\n').length} has a no-break space. Replace it with a plain one.`;
}

export const camelCase = (key: string): string => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** Removes keys whose value is null, so that `exclude:` with all its entries commented out counts as unset. */
function withoutEmptyKeys(value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (inner === null ? [] : [[key, withoutEmptyKeys(inner)]])),
  );
}
