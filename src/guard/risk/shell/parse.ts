import { descendants, field, type SyntaxNode } from '../../../base/index.ts';
import { parseUntrusted, partsOf } from '../parse-untrusted.ts';
import { setOf } from '../values.ts';
import { parsePlainScript } from './plain-script.ts';
import type { Redirect, ShellStep, ShellWord } from './steps.ts';
import { WordReader } from './word-reader.ts';

const MAX_DEPTH = 100;
const FORKS = /[^|&>][|&][^|&>]/;
const SIMPLE = setOf('command declaration_command unset_command variable_assignment variable_assignments');
const SEQUENCES = setOf('program do_group elif_clause else_clause case_item negated_command ERROR');
const BLOCKS = setOf('compound_statement if_statement while_statement case_statement c_style_for_statement');

/**
 * Limits on how often each construct may occur in a script, because the grammar needs quadratic time or memory for
 * them.
 */
const COSTLY: [RegExp, number][] = [
  [/(?<!\|)\|(?!\|)/g, 1000],
  [/\$\{|\[\[/g, 500],
  [/=\(/g, 100],
  [/<</g, 100],
];

/** The limit on parentheses times characters. A misplaced parenthesis makes the grammar scan the rest of the text. */
const MAX_SCAN_COST = 30_000_000;

function isTooComplex(text: string): boolean {
  const countOf = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  return countOf(/[()]/g) * text.length > MAX_SCAN_COST || COSTLY.some(([pattern, limit]) => countOf(pattern) > limit);
}

interface ParsedScript {
  script: ShellStep;
  isWellFormed: boolean;
}

/**
 * Parses a shell script. Returns undefined if the parser gives up. A script that is not well formed holds whatever
 * could be recovered.
 */
export async function parseScript(text: string): Promise<ParsedScript | undefined> {
  const script = parsePlainScript(text);
  return script ? { script, isWellFormed: true } : parseWithGrammar(text);
}

export async function parseWithGrammar(text: string): Promise<ParsedScript | undefined> {
  if (isTooComplex(text)) return undefined;
  return parseUntrusted(text, 'bash', (root) => {
    const endsOf = (...types: string[]) =>
      new Map(descendants(root, types).map((node) => [node.endIndex - node.text.trimStart().length, node.endIndex]));
    const substitutions = endsOf('command_substitution', 'process_substitution');
    const words = new WordReader(text, substitutions, endsOf('arithmetic_expansion'));
    const script = stepOf(root, words, 0);
    // A comment that does not follow a real separator may hide commands. The grammar also sees one after an escaped
    // space, where the shell continues the word.
    const hidesCommands = descendants(root, ['comment']).some(
      ({ startIndex }) => !/(^|(?<!\\)[ \t\n;&|(])$/.test(text.slice(Math.max(0, startIndex - 2), startIndex)),
    );
    return { script, isWellFormed: words.isWellFormed && !root.hasError && !hidesCommands };
  });
}

const isRedirect = (node: SyntaxNode): boolean => node.type.endsWith('_redirect');

const sequence = (steps: ShellStep[]): ShellStep => ({ kind: 'sequence', steps });

function stepOf(node: SyntaxNode, reader: WordReader, depth: number): ShellStep {
  if (depth > MAX_DEPTH) {
    reader.isWellFormed = false;
    return sequence([]);
  }
  const inner = (child: SyntaxNode | undefined) => (child ? stepOf(child, reader, depth + 1) : sequence([]));
  const wordsOf = (child: SyntaxNode) => reader.lines(child.startIndex, child.endIndex).flat();

  if (SIMPLE.has(node.type)) return commandOf(node, reader, inner);
  if (node.type === 'list') return sequence(chainOf(node).map(inner));
  if (SEQUENCES.has(node.type)) return sequence(partsOf(node).map(inner));
  if (BLOCKS.has(node.type)) return { kind: 'redirected', body: sequence(partsOf(node).map(inner)), redirects: [] };
  switch (node.type) {
    case 'pipeline':
    case 'subshell':
      return { kind: node.type, steps: partsOf(node).map(inner) };
    case 'redirected_statement':
      return redirected(inner(field(node, 'body')), partsOf(node).filter(isRedirect), reader, inner);
    case 'for_statement': {
      const values = node.childrenForFieldName('value').flatMap((value) => (value ? wordsOf(value) : []));
      return { kind: 'loop', variable: field(node, 'variable')?.text ?? '', values, body: inner(field(node, 'body')) };
    }
    case 'function_definition': {
      const body = redirected(inner(field(node, 'body')), partsOf(node).filter(isRedirect), reader, inner);
      return { kind: 'function', name: field(node, 'name')?.text ?? '', body, forks: FORKS.test(node.text) };
    }
    default:
      // A `>` between single brackets marks the script as malformed, because the shell redirects there while the
      // grammar sees a comparison.
      if (node.type === 'test_command' && /^\[ [^>]*(?<![\\'"])>/.test(node.text)) reader.isWellFormed = false;
      return { kind: 'expansion', words: wordsOf(node) };
  }
}

/** Flattens a list without recursion. `a && b && c` nests to the left, and may be far longer than `MAX_DEPTH`. */
function chainOf(list: SyntaxNode): SyntaxNode[] {
  const links: SyntaxNode[] = [];
  let head: SyntaxNode | undefined = list;
  while (head?.type === 'list') {
    const [first, ...rest] = partsOf(head);
    links.push(...rest.reverse());
    head = first;
  }
  return (head ? [...links, head] : links).reverse();
}

type Inner = (child: SyntaxNode | undefined) => ShellStep;

function commandOf(node: SyntaxNode, reader: WordReader, inner: Inner): ShellStep {
  const others = partsOf(node).filter((child) => isRedirect(child) || child.type === 'subshell');
  const lines: ShellWord[][] = [[]];
  let start = node.startIndex;
  for (const other of [...others, undefined]) {
    const [sameLine = [], ...later] = reader.lines(start, other?.startIndex ?? node.endIndex);
    lines.push([...(lines.pop() ?? []), ...sameLine]);
    for (const line of later) lines.push(line);
    start = other?.endIndex ?? start;
  }
  const commands = sequence(lines.map((words) => ({ kind: 'command', words, redirects: [] })));
  const command = redirected(commands, others.filter(isRedirect), reader, inner);
  return sequence([...others.filter((other) => !isRedirect(other)).map(inner), command]);
}

/**
 * Applies redirections to a step. The grammar attaches the rest of the line to a redirection node: further words, and
 * after a here-document even commands.
 */
function redirected(body: ShellStep, nodes: SyntaxNode[], reader: WordReader, inner: Inner): ShellStep {
  let step = body;
  for (const node of nodes) {
    if (node.type === 'heredoc_redirect') {
      step = withHeredoc(step, node, reader, inner);
      continue;
    }
    const operator = /^\s*\d*[<>&|]{1,3}?(?=[^<>&|]|[<>]\(|$)/.exec(node.text)?.[0] ?? '';
    const [[target = [], ...words] = [], ...later] = reader.lines(node.startIndex + operator.length, node.endIndex);
    step = atEnd(step, (last) => extended(last, [{ operator: operator.trim(), target }], words));
    if (later.length > 0) {
      step = sequence([step, ...later.map((line): ShellStep => ({ kind: 'command', words: line, redirects: [] }))]);
    }
  }
  return step;
}

function withHeredoc(body: ShellStep, node: SyntaxNode, reader: WordReader, inner: Inner): ShellStep {
  const children = partsOf(node);
  const document = children.find((child) => child.type === 'heredoc_body');
  const isLiteral = /['"\\]/.test(children.find((child) => child.type === 'heredoc_start')?.text ?? '');
  const target: ShellWord =
    document && !isLiteral
      ? reader.document(document.startIndex, document.endIndex)
      : [{ kind: 'text', text: document?.text ?? '', quoted: true }];
  const words = node
    .childrenForFieldName('argument')
    .flatMap((word) => (word ? reader.lines(word.startIndex, word.endIndex).flat() : []));

  const fed = atEnd(body, (last) => extended(last, [{ operator: '<<<', target }], words));
  const step = redirected(fed, children.filter(isRedirect), reader, inner);
  const right = field(node, 'right');
  if (right) return sequence([step, inner(right)]);
  const pipeline = children.find((child) => child.type === 'pipeline');
  return pipeline ? atEnd(step, (last) => ({ kind: 'pipeline', steps: [last, inner(pipeline)] })) : step;
}

/**
 * Changes the last command of a step. The grammar applies a redirection to a whole list or pipeline, but the shell
 * applies it only to the last command.
 */
function atEnd(step: ShellStep, change: (last: ShellStep) => ShellStep, depth = 0): ShellStep {
  if ((step.kind !== 'sequence' && step.kind !== 'pipeline') || depth > MAX_DEPTH) return change(step);
  const last = step.steps.pop() ?? { kind: 'command', words: [], redirects: [] };
  step.steps.push(atEnd(last, change, depth + 1));
  return step;
}

function extended(step: ShellStep, redirects: Redirect[], words: ShellWord[]): ShellStep {
  if (step.kind !== 'command' && step.kind !== 'redirected') return { kind: 'redirected', body: step, redirects };
  step.redirects.push(...redirects);
  if (step.kind === 'command') for (const word of words) step.words.push(word);
  return step;
}
