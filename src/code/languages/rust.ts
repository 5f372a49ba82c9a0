import { posix } from 'node:path';
import type { SyntaxNode } from '../../base/index.ts';
import { firstExisting, foldersAbove, packagesOf } from './imports.ts';
import type { DeclarationRule, Declared, Import, Language, ModuleFiles, ProjectLayout } from './language.ts';
import { binds, blank, declares, forTypes, pick, select, wholeNode } from './rules.ts';

const STARTS_ITEM = /^\s*(\/\/|#\[|(pub|use|mod|fn|impl|struct|enum|trait|type|const|async|unsafe)\b)/;

/**
 * Blanks out the first and last lines of a macro call such as `cfg_net! { … }`, so that the items inside it are parsed.
 * The grammar would otherwise read them as bare tokens.
 */
function unwrapItemMacros(text: string): string {
  const lines = text.split('\n');
  const opened = new Map<string, number>();
  for (const [index, line] of lines.entries()) {
    const [, indent = '', call] = /^([ \t]*)(?:((?!quote)\w+! \{)|\})\r?$/.exec(line) ?? [undefined, 'none'];
    const start = opened.get(indent);
    if (call && STARTS_ITEM.test(lines[index + 1] ?? '')) opened.set(indent, index);
    else if (!call && start !== undefined) {
      for (const hidden of [start, index]) lines[hidden] = blank(lines[hidden] ?? '');
      opened.delete(indent);
    }
  }
  return lines.join('\n');
}

function implBlock(node: SyntaxNode): Declared[] {
  let name = pick(node, 'type');
  for (let inner = name; inner; inner = pick(inner, 'type name')) name = inner;
  return name ? [{ kind: 'extension', name, body: pick(node, 'body'), bases: select(node, 'trait') }] : [];
}

/** Drops capitalised names from a rule's results. In a pattern they are variants or constants, and bind nothing. */
const lowerCase =
  (rule: DeclarationRule): DeclarationRule =>
  (node) =>
    rule(node).filter(({ name }) => !/^[A-Z]/.test((name as SyntaxNode).text));

/** Flattens a tree such as `use a::{b as c, d::*}`. */
function readImports(statement: string): Import[] {
  const imports: Import[] = [];
  const prefixes: string[][] = [];
  for (const [, item = '', end] of `${statement.replace(/^[\s\S]*?\buse\b/, '')};`.matchAll(/([^{},;]*)([{},;])/g)) {
    const [written = '', alias] = item.trim().split(/\s+as\s+/);
    const path = [...(prefixes.at(-1) ?? []), ...(written.match(/[^:\s]+/g) ?? [])];
    if (end === '{') prefixes.push(path);
    else if (written) {
      const last = path.length > 1 && /^(self|\*)$/.test(path.at(-1) ?? '') ? path.pop() : undefined;
      imports.push({ path, as: last === '*' ? '*' : (alias ?? path.at(-1) ?? '') });
    }
    if (end === '}') prefixes.pop();
  }
  return imports;
}

const OWNS_FOLDER = /(^|\/)(mod|lib|main)\.rs$/;

const moduleFilesOf = (folder: string): string[] => [
  ...['mod.rs', 'lib.rs', 'main.rs'].map((name) => posix.join(folder, name)),
  `${folder}.rs`,
];

function submodule(name: string, path: string, project: ProjectLayout): string | undefined {
  const ownsFolder = OWNS_FOLDER.test(path) || /(^|\/)(tests|examples|benches|bin)\/[^/]+$/.test(path);
  const folder = ownsFolder ? posix.dirname(path) : path.slice(0, -'.rs'.length);
  return firstExisting([posix.join(folder, `${name}.rs`), posix.join(folder, name, 'mod.rs')], project)?.[0];
}

/** Resolves the first name of a path. */
function resolve(module: string, from: string, project: ProjectLayout): ModuleFiles {
  const folders = foldersAbove(from);
  if (module === 'self') return [from];
  if (module === 'super') {
    return firstExisting(moduleFilesOf(folders[OWNS_FOLDER.test(from) ? 1 : 0] ?? '.'), project) ?? 'unknown';
  }
  if (module === 'crate') {
    const roots = folders.flatMap((folder) => [posix.join(folder, 'lib.rs'), posix.join(folder, 'main.rs')]);
    return firstExisting(roots, project) ?? [from];
  }
  const crates = packagesOf(project, 'Cargo.toml', /^\[package\][\s\S]*?^name\s*=\s*"([^"]+)"/m);
  const folder = crates.find(([name]) => name.replaceAll('-', '_') === module)?.[1];
  return folder ? (firstExisting([posix.join(folder, 'src/lib.rs')], project) ?? 'unknown') : 'outside';
}

export const rust: Language = {
  name: 'rust',
  family: 'rust',
  extensions: 'rs',
  grammar: 'rust',
  checksEdits: true,
  syntax: {
    prepare: unwrapItemMacros,
    declarations: {
      ...forTypes('function_item function_signature_item', declares('function', { type: 'return_type' })),
      ...forTypes('struct_item union_item', declares('struct')),
      ...forTypes('const_item static_item', declares('constant', { type: 'type' })),
      enum_item: declares('enum'),
      trait_item: declares('interface', { bases: 'bounds/*' }),
      impl_item: implBlock,
      mod_item: (node) => declares('module', { isPrototype: !pick(node, 'body') })(node),
      macro_definition: declares('macro'),
      type_item: declares('type', { type: 'type' }),
      field_declaration: declares('field', { type: 'type' }),
      enum_variant: declares('field'),
      type_parameter: declares('parameter', { type: 'bounds/*' }),
      parameter: lowerCase(binds('parameter', 'pattern', { type: 'type' })),
      closure_parameters: lowerCase(binds('parameter', ':identifier :tuple_pattern :reference_pattern')),
      let_declaration: lowerCase(binds('local', 'pattern', { type: 'type', value: 'value' })),
      ...forTypes('let_condition for_expression match_arm', lowerCase(binds('local', 'pattern'))),
    },
    scopes: 'block closure_expression if_expression while_expression for_expression match_arm',
    prose: 'line_comment block_comment string_literal raw_string_literal char_literal lifetime',
    keys: { field_initializer: 'field' },
    imports: { use_declaration: wholeNode },
  },
  names: {
    reach: 'file',
    accessors: '. ::',
    self: 'self Self',
    openTypes: true,
    wrappers: 'Box Rc Arc Pin Option Result Mutex RwLock RefCell MutexGuard Ref RefMut Cow',
    passThrough: 'await unwrap expect clone as_ref as_mut borrow borrow_mut lock default',
    definitionHint: /\b(fn|struct|enum|union|trait|type|const|static|mut|mod|macro_rules!)\s+$/,
  },
  modules: { readImports, resolve, submodule, hasRootedPaths: true, reexportsImports: true },
};
