import { childrenOf, descendants, field, groupBy, type SyntaxNode } from '../../../base/index.ts';
import { parseUntrusted, partsOf } from '../parse-untrusted.ts';

/** A call of the form `tools.NAME(ARGUMENTS)` in a script. */
export interface NestedCall {
  name: string;
  /** The value of the call's argument. Anything that is only known at run time is replaced by U+FFFD. */
  arguments: unknown;
}

/** The calls in a script that calls other tools, such as the input of Codex's `exec` tool in code mode. */
export interface ToolScript {
  calls: NestedCall[];
  /** Whether every use of `tools` is one of `calls`, with arguments that are fully known. */
  isComplete: boolean;
  /** Every string in the script, since any of them may reach a call that could not be read. */
  strings: string[];
}

const NOT_KNOWN = '\uFFFD';
const MAX_SCRIPT_LENGTH = 500_000;
const MAX_VALUE_LENGTH = 1_000_000;
const MAX_DEPTH = 40;
/** Matches names through which a script can reach the tools without writing `tools`. */
const INDIRECT = /^(eval|Function|globalThis|Reflect|constructor|import|this)$/;
const NAMES = ['identifier', 'shorthand_property_identifier', 'shorthand_property_identifier_pattern'];
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v', 0: '\0' };

/** Reads the nested calls of a tool call in code mode. Returns undefined for any other tool call. */
export async function readToolScript(name: string, args: unknown): Promise<ToolScript | undefined> {
  const code = scriptOf(name, args);
  if (code === undefined) return undefined;
  const read = (root: SyntaxNode) => new ScriptReader(root).read();
  const script = code.length > MAX_SCRIPT_LENGTH ? undefined : await parseUntrusted(code, 'typescript', read);
  return script ?? { calls: [], isComplete: false, strings: code.split(/["'`]/) };
}

/**
 * Returns the script of a code-mode call. Other agents have a shell tool named `exec`, so the text must also look like
 * JavaScript that uses `tools`.
 */
function scriptOf(name: string, args: unknown): string | undefined {
  if (!/(^|[.:/]|__)exec$/.test(name)) return undefined;
  const text: unknown = typeof args === 'string' ? args : (Object(args).input ?? Object(args).code);
  const usesTools = /(?<![\w/.-])tools\s*(\??\.\s*\w+\s*[(;,)]|\[)|[=(,]\s*tools\b(?![/.-])|\bawait\s|\bglobalThis\b/;
  return typeof text === 'string' && usesTools.test(text) ? text : undefined;
}

function decodeEscape(escaped: string): string {
  const [, hex] = /^\\[xu]\{?([0-9a-f]+)\}?$/i.exec(escaped) ?? [];
  if (hex) return String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff));
  return /^\\[\r\n]/.test(escaped) ? '' : (ESCAPES[escaped.slice(1)] ?? escaped.slice(1));
}

class ScriptReader {
  readonly #root: SyntaxNode;
  /** Every occurrence of each name, including its declaration. */
  readonly #names: Map<string, SyntaxNode[]>;
  readonly #strings = new Map<number, string>();
  /** The number of values that could not be evaluated so far. */
  #unknowns = 0;

  constructor(root: SyntaxNode) {
    this.#root = root;
    this.#names = groupBy(descendants(root, NAMES), ({ text }) => text);
  }

  read(): ToolScript {
    const calls = (this.#names.get('tools') ?? []).flatMap((use) => this.#callAt(use) ?? []);
    const isIndirect = descendants(this.#root, ['identifier', 'property_identifier', 'import', 'this']).some(
      ({ text }) => INDIRECT.test(text),
    );
    const isComplete = this.#unknowns === 0 && !isIndirect && !this.#root.hasError;
    const strings = descendants(this.#root, ['string', 'template_string']).map((node) => this.#stringOf(node, 0));
    return { calls, isComplete, strings };
  }

  #callAt(tools: SyntaxNode): NestedCall | undefined {
    const access = tools.parent;
    const call = access?.parent;
    const key = access && field(access, 'property', 'index');
    if (!key || !call || field(access, 'object')?.id !== tools.id || field(call, 'function')?.id !== access.id) {
      this.#unknown();
      return undefined;
    }
    const name = key.type === 'property_identifier' ? key.text : String(this.#valueOf(key, 0));
    const list = field(call, 'arguments');
    const [argument] = list?.type === 'arguments' ? partsOf(list) : [list];
    return { name, arguments: argument ? this.#valueOf(argument, 0) : {} };
  }

  #unknown(): string {
    this.#unknowns++;
    return NOT_KNOWN;
  }

  #valueOf(node: SyntaxNode | undefined, depth: number): unknown {
    if (!node || depth > MAX_DEPTH) return this.#unknown();
    const inner = (child: SyntaxNode | undefined) => this.#valueOf(child, depth + 1);
    if (/^(string|template_string|binary_expression|call_expression)$/.test(node.type))
      return this.#stringOf(node, depth);
    if (node.type === 'number') return Number(node.text.replaceAll('_', ''));
    if (/^(true|false|null|undefined)$/.test(node.type)) return node.type === 'true';
    if (node.type === 'array') return partsOf(node).map(inner);
    if (node.type === 'object') return Object.fromEntries(partsOf(node).map((member) => this.#entryOf(member, depth)));
    if (/^(parenthesized_expression|template_substitution)$/.test(node.type)) return inner(partsOf(node)[0]);
    return NAMES.includes(node.type) ? inner(this.#constantNamed(node.text)) : this.#unknown();
  }

  #entryOf(member: SyntaxNode, depth: number): [string, unknown] {
    if (member.type === 'shorthand_property_identifier') return [member.text, this.#valueOf(member, depth + 1)];
    const key = field(member, 'key');
    const name = key?.type === 'property_identifier' ? key.text : String(this.#valueOf(key, depth + 1));
    return [name, this.#valueOf(field(member, 'value'), depth + 1)];
  }

  /**
   * Returns the value of a name that is bound once. An object or array counts only if it is used once, since any other
   * use could modify it.
   */
  #constantNamed(name: string): SyntaxNode | undefined {
    const uses = this.#names.get(name) ?? [];
    const binds = ({ id, type, parent }: SyntaxNode) =>
      type.endsWith('_pattern') ||
      /parameter|_pattern$|^update_expression$/.test(parent?.type ?? '') ||
      (parent !== null && parent.type !== 'binary_expression' && field(parent, 'name', 'left', 'parameter')?.id === id);
    const [binding, ...others] = uses.filter(binds);
    const declarator = binding?.parent?.type === 'variable_declarator' && others.length === 0 && binding.parent;
    const value = declarator ? field(declarator, 'value') : undefined;
    const isImmutable = /string$|^(binary|call)_expression$|^number$/.test(value?.type ?? '');
    return isImmutable || uses.length === 2 ? value : undefined;
  }

  /**
   * Evaluates a string. Results are cached by node, or a few constants that double each other would take exponential
   * time.
   */
  #stringOf(node: SyntaxNode, depth: number): string {
    const text = this.#strings.get(node.id) ?? this.#joined(node, depth);
    this.#strings.set(node.id, text.length > MAX_VALUE_LENGTH ? this.#unknown() : text);
    return this.#strings.get(node.id) ?? '';
  }

  #joined(node: SyntaxNode, depth: number, isRaw = false): string {
    const inner = (child: SyntaxNode | undefined) => this.#valueOf(child, depth + 1);
    if (node.type === 'binary_expression')
      return field(node, 'operator')?.text === '+' ? partsOf(node).map(inner).join('') : this.#unknown();
    if (node.type === 'call_expression') {
      const [callee, list] = [field(node, 'function'), field(node, 'arguments')];
      if (callee?.text === 'String.raw' && list?.type === 'template_string') return this.#joined(list, depth, true);
      const items = callee && field(callee, 'property')?.text === 'join' ? inner(field(callee, 'object')) : undefined;
      const [separator] = partsOf(list);
      return Array.isArray(items) ? items.join(separator ? String(inner(separator)) : ',') : this.#unknown();
    }
    const pieceOf = (child: SyntaxNode) => {
      if (child.type === 'template_substitution') return inner(child);
      return child.type === 'escape_sequence' && !isRaw ? decodeEscape(child.text) : child.text;
    };
    return childrenOf(node).map(pieceOf).join('');
  }
}
