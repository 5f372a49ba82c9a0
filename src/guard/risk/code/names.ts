import { descendants, field, type SyntaxNode } from '../../../base/index.ts';

const MAX_CALLEE_LENGTH = 300;
const LOADS = /\b(?:require|import|__import__|import_module)\( ?['"]([\w:/.-]+)['"] ?\)/g;

const moduleName = (specifier: string): string =>
  specifier
    .replace(/['"`]|node:/g, '')
    .replace(/\/promises$/, '')
    .replace(/^fs-extra$/, 'fs');

/**
 * Normalises a callee in any language to a dotted name, as in `require('fs').promises.rm` or `std::fs::remove_file`.
 */
function dotted(source: string): string {
  let name = source
    .slice(-MAX_CALLEE_LENGTH)
    .replace(LOADS, (_, specifier: string) => moduleName(specifier))
    .replace(/\[['"](\w+)['"]\]/g, '.$1');
  for (let round = 0; round < 5; round++) name = name.replace(/(?<=[\w>])\([^()]*\)/g, '');
  return name
    .replace(/\b(await|new)\s|[\s()]|^\\/g, '')
    .replace(/::|->|[?&]\./g, '.')
    .replace(/^(globalThis|window|global|builtins|__builtins__|Kernel)\./, '');
}

/** Tracks a file's imports and aliases, so that `sh` in `import { execSync as sh }` is recognised. */
export class NameResolver {
  readonly modules = new Set<string>();
  /** The functions that the code defines. Their bodies are rated at the definition, not at each call. */
  readonly functions = new Set<string>();
  readonly #aliases = new Map<string, string>();

  constructor(root: SyntaxNode) {
    const types = ['import_statement', 'import_from_statement', 'variable_declarator', 'assignment', 'import_spec'];
    for (const node of descendants(root, types)) {
      if (node.type.startsWith('import')) this.#readImport(node);
      else this.#readBinding(node);
    }
    for (const node of descendants(root, ['function_definition', 'function_declaration', 'arrow_function', 'lambda']))
      this.functions.add((field(node, 'name') ?? field(node.parent ?? node, 'name', 'left'))?.text ?? '()');
  }

  qualified(source: string): string {
    return dotted(source).replace(/^[\w$]+/, (first) => this.#aliases.get(first) ?? first);
  }

  #readImport(node: SyntaxNode): void {
    const origin = field(node, 'source', 'module_name', 'path');
    const module = origin && moduleName(origin.text);
    if (module) this.modules.add(module);
    const named = [...descendants(node, ['import_specifier']), ...node.childrenForFieldName('name')];
    for (const each of named) {
      if (!each) continue;
      const name = (field(each, 'name') ?? each).text;
      const full =
        node.type === 'import_spec' ? (module?.split('/').at(-1) ?? name) : module ? `${module}.${name}` : name;
      this.#aliases.set(field(each, 'alias')?.text ?? name, full);
      if (!module) this.modules.add(name);
    }
    for (const clause of descendants(node, ['import_clause', 'namespace_import'])) {
      if (module && clause.firstNamedChild?.type === 'identifier')
        this.#aliases.set(clause.firstNamedChild.text, module);
    }
  }

  #readBinding(node: SyntaxNode): void {
    const [target, value] = [field(node, 'name', 'left'), field(node, 'value', 'right')];
    if (!target || !value || value.endIndex - value.startIndex > MAX_CALLEE_LENGTH) return;
    if (!/^(await )?[A-Za-z_][\w.]*$/.test(value.text.replace(LOADS, 'module'))) return;
    const full = this.qualified(value.text);
    if (target.type === 'identifier') this.#aliases.set(target.text, full);
    for (const member of descendants(target, ['shorthand_property_identifier_pattern', 'pair_pattern'])) {
      this.#aliases.set((field(member, 'value') ?? member).text, `${full}.${(field(member, 'key') ?? member).text}`);
    }
  }
}
