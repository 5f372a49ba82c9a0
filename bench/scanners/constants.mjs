// Evaluates the string constants in Go and Python sources from their syntax trees. Nothing in those sources is run.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { Language, Parser } = require('@vscode/tree-sitter-wasm');
await Parser.init();

const parsers = {};
for (const [extension, grammar] of Object.entries({ go: 'go', py: 'python' })) {
  const language = await Language.load(require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`));
  parsers[extension] = new Parser().setLanguage(language);
}

export const parseFile = (path) => parsers[path.slice(-2)].parse(readFileSync(path, 'utf8')).rootNode;

export const partsOf = (node) => node?.namedChildren.filter(({ type }) => type !== 'comment') ?? [];

const ESCAPES = { n: '\n', r: '\r', t: '\t', '\n': '', '\\': '\\', '"': '"', "'": "'" };

const unescaped = (text) =>
  text.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|.)/gis, (whole, code) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
  );

function formatPython(template, values) {
  let next = 0;
  return template.replace(/\{\{|\}\}|\{(\w*)\}/g, (slot, name) =>
    name === undefined ? slot[0] : values[name === '' ? next++ : name],
  );
}

const STANDARD_FUNCTIONS = {
  Sprintf: (template, ...values) => template.replace(/%[svd%]/g, (slot) => (slot === '%%' ? '%' : values.shift())),
  Repeat: (text, count) => text.repeat(count),
  ToUpper: (text) => text.toUpperCase(),
  ToLower: (text) => text.toLowerCase(),
  append: (list, ...more) => [...list, ...more.flat()],
};

/** The values of a file's variables and constants, which are filled in as its assignments are read. */
export class Constants {
  #values = new Map();
  #functions;

  /** `functions` has replacements for the source's own functions, keyed by their unqualified names. */
  constructor(functions = {}) {
    this.#functions = { ...STANDARD_FUNCTIONS, ...functions };
  }

  readAssignments(root) {
    const types = ['var_spec', 'const_spec', 'short_var_declaration', 'assignment_statement', 'assignment'];
    for (const node of root.descendantsOfType(types)) {
      const name = (node.childForFieldName('name') ?? node.childForFieldName('left')).text;
      this.#values.set(name, this.valueOf(node.childForFieldName('value') ?? node.childForFieldName('right')));
    }
    return this;
  }

  /**
   * Evaluates a node to a string, a number, a Boolean or a list. Returns undefined if the value is only known at run
   * time.
   */
  valueOf(node) {
    const parts = partsOf(node);
    switch (node?.type) {
      case 'raw_string_literal':
        return node.text.slice(1, -1);
      case 'interpreted_string_literal':
        return unescaped(node.text.slice(1, -1));
      case 'string':
        return this.#pythonString(parts);
      case 'int_literal':
      case 'integer':
        return Number(node.text);
      case 'true':
        return true;
      case 'identifier':
        return this.#values.get(node.text);
      case 'expression_list':
      case 'parenthesized_expression':
      case 'literal_element':
      case 'variadic_argument':
      case 'interpolation':
        return this.valueOf(parts[0]);
      case 'composite_literal':
      case 'keyed_element':
        return this.valueOf(parts.at(-1));
      case 'literal_value':
      case 'list':
      case 'tuple':
        return parts.map((part) => this.valueOf(part));
      case 'concatenated_string':
      case 'binary_expression':
      case 'binary_operator': {
        const values = parts.map((part) => this.valueOf(part));
        if (typeof values[0] !== 'string' || values.includes(undefined)) return undefined;
        return typeof values[1] === 'number' ? values[0].repeat(values[1]) : values.join('');
      }
      case 'call_expression':
      case 'call':
        return this.#resultOf(parts[0], partsOf(parts.at(-1)));
    }
    return undefined;
  }

  #pythonString([opening, ...parts]) {
    const pieces = parts.slice(0, -1).map((part) => {
      if (part.type === 'interpolation') return this.valueOf(part);
      return /r/i.test(opening.text) ? part.text : unescaped(part.text);
    });
    return pieces.includes(undefined) ? undefined : pieces.join('');
  }

  #resultOf(callee, args) {
    const name = callee.text.split('.').at(-1);
    const values = args.map((arg) => this.valueOf(arg.type === 'keyword_argument' ? partsOf(arg)[1] : arg));
    if (values.includes(undefined)) return undefined;
    if (name !== 'format') return this.#functions[name]?.(...values);
    const template = this.valueOf(partsOf(callee)[0]);
    const keys = args.map((arg, at) => (arg.type === 'keyword_argument' ? partsOf(arg)[0].text : at));
    return template && formatPython(template, Object.fromEntries(keys.map((key, at) => [key, values[at]])));
  }
}
