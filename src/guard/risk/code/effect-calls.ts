import { descendants, field, type SyntaxNode } from '../../../base/index.ts';
import { partsOf } from '../parse-untrusted.ts';
import { decodeEscapes } from '../shell/word-reader.ts';
import { DECODED, derivedFrom, FETCHED, isKnown, listOf, SECRET, UNKNOWN } from '../values.ts';
import { type Effect, effectOf, HARMLESS_CALL, HARMLESS_METHOD, isFamiliarModule } from './effects.ts';
import type { CodeLanguage } from './languages.ts';
import { NameResolver } from './names.ts';

/** A call that has an effect. */
export interface EffectCall {
  name: string;
  effect: Effect;
  /** What is known of each argument. An argument that is a list has one value per element. */
  args: string[][];
  /** The value that a method is called on. */
  receiver: string;
  /** The start of the arguments' source text, which is searched for options. */
  source: string;
}

const CALLS = listOf(`
  call call_expression new_expression method_invocation object_creation_expression function_call_expression
  member_call_expression scoped_call_expression
`);
const BACKTICKS = ['subshell', 'shell_command_expression'];
const INCLUDES = listOf('include_expression include_once_expression require_expression require_once_expression');
const BINDINGS = listOf(
  'variable_declarator assignment assignment_expression short_var_declaration let_declaration const_spec',
);
const STRING =
  /^(string|template_string|\w*string_literal|encapsed_string|concatenated_string|subshell|shell_command_expression)$/;
const LIST = /^(list|tuple|array|array_expression|array_creation_expression|array_initializer)$/;
const WRAPPER =
  /^(argument|(await|parenthesized|reference|try)_expression|await|expression_list|interpolation|template_substitution|array_element_initializer)$/;
const ENVIRONMENT = /^(process\.env|os\.environ|ENV|\$_ENV|os\.Environ\(\)|System\.getenv\(\))$/;
const HOME = /^(process\.env\.HOME|(os\.environ|ENV)\[.HOME.\]|(os\.[gG]etenv|os\.environ\.get|getenv)\(.HOME.\))$/;
const HIGHER_ORDER = /\b(map|flatMap|forEach|filter|reduce|some|every|sort|then|catch)$/;
const FUNCTION_LITERAL = /^(async)?(function\{|=>\{).*\}$/;
const MAX_DEPTH = 40;
const MAX_VALUE_LENGTH = 4000;

/** Finds the calls that have an effect, and traces constants and the origins of values through simple assignments. */
export class EffectFinder {
  readonly names: NameResolver;
  readonly #root: SyntaxNode;
  readonly #text: string;
  readonly #language: CodeLanguage;
  readonly #variables = new Map<string, string[]>();
  readonly #values = new Map<number, string[]>();

  constructor(root: SyntaxNode, text: string, language: CodeLanguage) {
    this.names = new NameResolver(root);
    this.#root = root;
    this.#text = text;
    this.#language = language;
  }

  find(): EffectCall[] {
    const effectCalls: EffectCall[] = [];
    for (const node of descendants(this.#root, [...CALLS, ...BACKTICKS, ...INCLUDES, ...BINDINGS])) {
      if (BINDINGS.includes(node.type)) {
        const [target, value] = [field(node, 'name', 'left', 'pattern'), field(node, 'value', 'right')];
        const name = target && /^[\w$]+/.exec(this.#start(target))?.[0];
        if (name && value) this.#variables.set(name, this.#valueOf(value, 0));
        continue;
      }
      const effectCall = this.#effectCallOf(node, 0);
      if (effectCall) effectCalls.push(effectCall);
    }
    return effectCalls;
  }

  #start(node: SyntaxNode): string {
    return this.#text.slice(node.startIndex, Math.min(node.endIndex, node.startIndex + 300));
  }

  #effectCallOf(node: SyntaxNode, depth: number): EffectCall | undefined {
    const plain = { receiver: '', source: '' };
    if (BACKTICKS.includes(node.type))
      return { ...plain, name: '`…`', effect: 'spawn', args: [[this.#stringOf(node, depth)]] };
    if (INCLUDES.includes(node.type)) {
      const args = partsOf(node).map((child) => this.#valueOf(child, depth + 1));
      return { ...plain, name: 'include', effect: 'load', args };
    }
    const list = field(node, 'arguments') ?? partsOf(node).find((child) => child.type === 'arguments');
    const end = list?.startIndex ?? field(node, 'method')?.endIndex ?? node.endIndex;
    const name = this.names.qualified(this.#text.slice(Math.max(node.startIndex, end - 300), end));
    const source = list ? this.#start(list) : '';
    // `eval` may be passed as a callback, as in `fetch(url).then(eval)`.
    if (source === '(eval)') return { ...plain, name: 'eval', effect: 'evaluate', args: [[UNKNOWN]] };
    const effect = effectOf(name, this.#language);
    if (!effect) return this.#unknownCall(name, source);

    const given = list?.type === 'template_string' ? [list] : partsOf(list);
    if (effect === 'spawn') given.push(...chainedArguments(node));
    const args = given.map((each) => this.#valueOf(each, depth + 1));
    const object = field(field(node, 'function') ?? node, 'object', 'receiver');
    return { name, effect, args, source, receiver: object ? this.#valueOf(object, depth + 1).join(' ') : UNKNOWN };
  }

  #unknownCall(callee: string, source: string): EffectCall | undefined {
    // A function that is passed to `map`, or as a sort key, is called too.
    const callback = (HIGHER_ORDER.test(callee) ? /^\(([\w.$]+)[,)]/ : /\bkey=([\w.]+)[,)]/).exec(source)?.[1];
    const name = callback ? this.names.qualified(callback) : callee;
    if (HARMLESS_CALL.test(name) || this.names.functions.has(name) || FUNCTION_LITERAL.test(name)) return undefined;
    // An object that is only ever followed by a dot, such as `db`, comes from outside the code.
    const root = /^\w+/.exec(name)?.[0];
    const isOwn = !root || isFamiliarModule(root) || new RegExp(`\\b${root}\\b(?!\\??\\.)`).test(this.#text);
    // With one argument, `replace` is Python's `Path.replace`, which moves a file.
    if (isOwn && HARMLESS_METHOD.test(name) && !/\.replace\([^,]*$/.test(name + source)) return undefined;
    return { name, effect: 'unknown', args: [], receiver: '', source };
  }

  #valueOf(node: SyntaxNode, depth: number): string[] {
    if (depth > MAX_DEPTH) return [UNKNOWN];
    const value = this.#values.get(node.id) ?? this.#compute(node, depth).slice(0, 100).map(bounded);
    this.#values.set(node.id, value);
    return value;
  }

  #compute(node: SyntaxNode, depth: number): string[] {
    const source = this.#start(node);
    if (ENVIRONMENT.test(source)) return [SECRET];
    if (HOME.test(source)) return ['~'];
    // Reading a single variable does not count as reading the whole environment.
    if (/^(process\.env[.[]|os\.environ(\[|\.get)|ENV(\[|\.fetch)|\$_ENV\[)/.test(source)) return [UNKNOWN];
    if (/^(identifier|variable_name|constant|shorthand_property_identifier)$/.test(node.type)) {
      return this.#variables.get(source) ?? [UNKNOWN];
    }
    if (STRING.test(node.type)) return [this.#stringOf(node, depth)];
    const effectCall = CALLS.includes(node.type) ? this.#effectCallOf(node, depth) : undefined;
    const result = effectCall && resultOf(effectCall);
    if (result !== undefined) return [result];

    const children = partsOf(node);
    const inner = children.map((child) => this.#valueOf(child, depth + 1));
    if (LIST.test(node.type)) return inner.flat();
    if (WRAPPER.test(node.type)) return inner[0] ?? [UNKNOWN];
    const operator = node.type.startsWith('binary') ? field(node, 'operator')?.text : undefined;
    if (operator === '+' || operator === '.') return [inner.flat().join('')];
    if (operator === '/' && this.#language === 'python') return [inner.flat().join('/')];
    return [derivedFrom(inner.flat())];
  }

  #stringOf(node: SyntaxNode, depth: number): string {
    const pieceOf = (child: SyntaxNode) => {
      if (/_(start|end)$/.test(child.type)) return '';
      if (/content$|fragment$|^escape_sequence$/.test(child.type)) return decodeEscapes(child.text);
      return this.#valueOf(child, depth + 1).join(' ');
    };
    return partsOf(node).map(pieceOf).join('');
  }
}

const bounded = (value: string): string =>
  value.length > MAX_VALUE_LENGTH ? value.slice(0, MAX_VALUE_LENGTH) + derivedFrom([value]) : value;

function resultOf({ effect, args, receiver, name }: EffectCall): string | undefined {
  const [first = UNKNOWN] = args.flat();
  if (effect === 'fetch' || effect === 'socket') return FETCHED;
  if (effect === 'read' || effect === 'open') return /^https?:/.test(first) ? FETCHED : derivedFrom([first, receiver]);
  if (effect === 'decode') return derivedFrom([DECODED, ...args.flat()]);
  if (effect === 'home') return '~';
  if (effect === 'same') return args.length > 0 ? first : receiver;
  if (effect !== 'join') return undefined;
  const pieces = name.endsWith('joinpath') ? [receiver, ...args.flat()] : args.flat();
  return pieces.some(isKnown) ? pieces.join('/') : derivedFrom(pieces);
}

/** Collects the arguments that Rust code adds to a command with `.arg(…)` and `.args(…)`. */
function chainedArguments(call: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  let access = call.parent;
  while (access?.type === 'field_expression' && access.parent && found.length < 50) {
    if (/^args?$/.test(field(access, 'field')?.text ?? ''))
      found.push(...partsOf(field(access.parent, 'arguments')).slice(0, 1));
    else if (found.length > 0) break;
    access = access.parent.parent;
  }
  return found;
}
