import { groupBy } from '../../base/index.ts';
import { grammarOf, languageOf } from '../../code/index.ts';
import { indentAt, lineNumberAt } from '../offsets.ts';
import { childrenOf, descendants, errorNodes, isComment, readTree, type SyntaxNode } from '../parsing.ts';
import { jsonFault } from './json-fault.ts';

interface SyntaxFault {
  offset: number;
  /** A description of the fault. It never quotes the source, which may contain a secret. */
  what: string;
  /** Identifies the fault in a way that does not change when other lines do. */
  identity: string;
}

const JSON_WITH_COMMENTS = /\.jsonc$|(^|\/)([tj]sconfig[^/]*|\.eslintrc|\.?devcontainer|\.vscode\/[^/]+)\.json$/;

/**
 * Describes the first parse error in `after` that `before` did not have. Existing errors are ignored, since no grammar
 * covers all of its language. Returns undefined if there is no new error, or no parser for the file.
 */
export async function syntaxProblem(
  path: string,
  before: string | undefined,
  after: string,
): Promise<string | undefined> {
  const faultsIn = checkerFor(path, before);
  const faults = (await faultsIn?.(after)) ?? [];
  if (!faultsIn || faults.length === 0) return undefined;
  const known = groupBy(before?.trim() ? await faultsIn(before) : [], ({ identity }) => identity);
  const fresh = faults.find(({ identity }) => !known.get(identity)?.pop());
  return fresh && `${path} would not parse: ${fresh.what} at line ${lineNumberAt(after, fresh.offset)}`;
}

function checkerFor(path: string, before: string | undefined): ((text: string) => Promise<SyntaxFault[]>) | undefined {
  const language = languageOf(path);
  if (language === 'yaml' || language === 'yml') return yamlFaults;
  if (language === 'json' || language === 'jsonc') {
    const isLenient = JSON_WITH_COMMENTS.test(path) || (!!before?.trim() && jsonFault(before, false) !== undefined);
    return async (text) => {
      const offset = jsonFault(text, isLenient);
      return offset === undefined ? [] : [{ offset, what: 'invalid JSON', identity: '' }];
    };
  }
  const { checksEdits, syntax } = grammarOf(path) ?? {};
  if (!checksEdits) return undefined;
  // Python's runs of comments are joined, because its grammar would take quadratic time on them. Line numbers stay
  // right, since they come from offsets.
  const prepare = (language === 'python' && syntax?.prepare) || ((text: string) => text);
  return async (text) =>
    (await readTree(path, prepare(text), (root) => [
      ...treeFaults(root, text),
      ...(language === 'python' ? indentationFaults(root, text) : []),
    ])) ?? [{ offset: 0, what: 'text that the parser cannot get through, starting', identity: 'all' }];
}

async function yamlFaults(text: string): Promise<SyntaxFault[]> {
  const { parseAllDocuments } = await import('yaml');
  return parseAllDocuments(text, { prettyErrors: false, merge: true }).flatMap(({ errors }) =>
    errors.map(({ code, pos }) => ({
      offset: pos[0],
      what: `invalid YAML (${code.toLowerCase().replaceAll('_', ' ')})`,
      identity: code,
    })),
  );
}

const treeFaults = (root: SyntaxNode, text: string): SyntaxFault[] =>
  errorNodes(root).map(({ type, isMissing, startIndex, endIndex }) => ({
    offset: startIndex,
    what: isMissing ? `a missing ${type}` : 'a syntax error',
    identity: `${type} ${text.slice(startIndex, Math.min(endIndex, startIndex + 80)).split('\n', 1)[0]}`,
  }));

/**
 * Finds empty blocks and uneven indentation. Python's grammar accepts both, and they are the commonest mistakes in
 * edits.
 */
function indentationFaults(root: SyntaxNode, text: string): SyntaxFault[] {
  const faultAt = (node: SyntaxNode, what: string): SyntaxFault => ({
    offset: node.startIndex,
    what,
    identity: what,
  });
  return descendants(root, ['module', 'block']).flatMap((block) => {
    const statements = childrenOf(block).filter(({ type }) => !isComment(type) && type !== 'line_continuation');
    const [first] = statements;
    if (!first) return block.type === 'block' ? faultAt(block, 'a block without a body') : [];
    const expected = block.type === 'module' ? '' : indentAt(text, first.startIndex);
    const uneven = statements.find(({ startIndex }) => (indentAt(text, startIndex) ?? expected) !== expected);
    return uneven ? faultAt(uneven, 'uneven indentation') : [];
  });
}
