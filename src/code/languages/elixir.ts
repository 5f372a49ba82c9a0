import type { SyntaxNode } from '../../base/index.ts';
import type { Declared, Import, Language } from './language.ts';
import { binds, namesInPattern, pick, select } from './rules.ts';

const KINDS: Record<string, Declared['kind']> = {
  defmodule: 'module',
  defprotocol: 'module',
  defimpl: 'extension',
  def: 'function',
  defp: 'function',
  defdelegate: 'function',
  defguard: 'macro',
  defguardp: 'macro',
  defmacro: 'macro',
  defmacrop: 'macro',
};
const MAX_DOC_LINES = 1000;

function keywordOf(call: SyntaxNode): string {
  const target = pick(call, 'target');
  return target?.type === 'identifier' ? target.text : '';
}

/** Reads a definition, which in Elixir is always a call of a macro such as `def`. */
function definition(call: SyntaxNode): Declared[] {
  const keyword = keywordOf(call);
  if (keyword === 'defstruct') return structFields(call);
  const kind = Object.hasOwn(KINDS, keyword) ? KINDS[keyword] : undefined;
  let head = kind && pick(call, ':arguments/*');
  if (head?.type === 'binary_operator') head = pick(head, 'left');
  const name = head?.type === 'call' ? pick(head, 'target') : head;
  if (!kind || !name || !/^(identifier|alias)$/.test(name.type) || name.text === 'unquote') return [];
  const parameters = namesInPattern(pick(head, ':arguments')).map((name): Declared => ({ kind: 'parameter', name }));
  return [{ kind, name, body: pick(call, ':do_block') }, ...parameters];
}

const structFields = (call: SyntaxNode): Declared[] =>
  ['*/:list/:atom', '*/:list/:keywords/*/key', '*/:keywords/*/key']
    .flatMap((selector) => select(call, selector))
    .map((name) => ({ kind: 'field', name, extent: name }));

function readImports(statement: string): Import[] {
  const [, keyword, dotted = '', group] = /^(\w+)[\s(]+([\w.]*\w)(?:\.\{([^}]*)\})?/.exec(statement) ?? [];
  const alias = /\bas:\s*(\w+)/.exec(statement)?.[1];
  return (group?.match(/[\w.]+/g)?.map((name) => `${dotted}.${name}`) ?? [dotted]).map((name) => {
    const path = name.split('.');
    return { path, as: keyword === 'import' ? '*' : (alias ?? path.at(-1) ?? '') };
  });
}

/** Finds the first line of a multi-line `@doc`, which ends with three quotes, or of a multi-line `@spec`. */
function leadInStart(lines: readonly string[], line: number): number | undefined {
  const last = lines[line - 1] ?? '';
  const isHeredoc = last.trim() === '"""';
  if (!isHeredoc && !/^ {6}/.test(last)) return undefined;
  for (let above = line - 1; above > Math.max(0, line - MAX_DOC_LINES); above--) {
    const text = lines[above - 1] ?? '';
    if (isHeredoc ? text.includes('"""') : !/^ {6}/.test(text))
      return /^\s*@(doc|spec)\b/.test(text) ? above : undefined;
  }
  return undefined;
}

export const elixir: Language = {
  name: 'elixir',
  family: 'elixir',
  extensions: 'ex exs',
  grammar: 'elixir',
  identifier: /[\w\u00c0-\uffff]+(?:[?!](?!=))?/g,
  syntax: {
    declarations: {
      call: definition,
      binary_operator: (node) =>
        /^(=|<-)$/.test(pick(node, 'operator')?.type ?? '') ? binds('local', 'left')(node) : [],
      stab_clause: binds('parameter', 'left/:identifier'),
    },
    scopes: 'stab_clause do_block',
    prose: 'comment quoted_content atom keyword char',
    imports: { call: (node) => (/^(alias|import)$/.test(keywordOf(node)) ? node : undefined) },
    leadInStart,
  },
  names: {
    reach: 'project',
    accessors: '.',
    self: '__MODULE__',
    hiddenReceivers: true,
    openTypes: true,
    separateFunctions: true,
    bareCalls: true,
    definitionHint: /\bdef\w*[\s(]+[\w.]*$/,
  },
  modules: { readImports },
};
