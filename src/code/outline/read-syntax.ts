import { descendants, memoize, type SyntaxNode, withSyntaxTree } from '../../base/index.ts';
import type { Declared, Language, Span } from '../languages/language.ts';
import { blank, identifierOf, isListed, select, wordsOf } from '../languages/rules.ts';
import { isType } from './symbol.ts';
import { type Declaration, type FileSyntax, isSymbol, type Scope } from './syntax.ts';

const MAX_NAME_LENGTH = 500;

const nodeTypesOf = memoize(({ syntax }: Language): string[] => {
  const { scopes, containers, prose, interpolations, declarations, keys, imports } = syntax;
  const listed = wordsOf([scopes, containers, prose, interpolations].join(' '));
  return [...new Set([...listed, ...Object.keys({ ...declarations, ...keys, ...imports })])];
}, 100);

/** Parses a file and reads its tree in one pass. Tolerates syntax errors. Returns undefined if the parser gives up. */
export function readSyntax(text: string, language: Language): Promise<FileSyntax | undefined> {
  const grammar = typeof language.grammar === 'string' ? language.grammar : language.grammar(text);
  return withSyntaxTree(language.syntax.prepare?.(text) ?? text, grammar, (root) => {
    const reader = new TreeReader(text, language);
    for (const node of descendants(root, nodeTypesOf(language))) reader.visit(node);
    return reader.finish();
  });
}

/** Copies a node's offsets, because the node is only valid as long as its tree. */
const spanOf = ({ startIndex, endIndex }: Span): Span => ({ startIndex, endIndex });

interface OpenScope {
  index: number;
  scope: Scope;
  /** The body of the declaration that opened this scope. The body does not get a second scope. */
  body?: Span;
  /** The nearest scope that holds members, which may be this one. */
  members?: OpenScope;
  memberNames?: Set<string>;
}

/** Collects a file's syntax from its nodes, which must be visited in text order, outer ones first. */
class TreeReader {
  readonly #text: string;
  readonly #language: Language;
  readonly #syntax: FileSyntax = { declarations: [], scopes: [], prose: [], keys: [], imports: [] };
  readonly #open: OpenScope[] = [];
  readonly #file: OpenScope;
  readonly #declaredAt = new Set<number>();
  /** Holds 1 for each character of a comment or of literal text. */
  readonly #isProse: Uint8Array;

  constructor(text: string, language: Language) {
    this.#text = text;
    this.#language = language;
    this.#isProse = new Uint8Array(text.length + 1);
    this.#file = this.#enter({ startIndex: 0, endIndex: text.length + 1 }, -1, false);
  }

  visit(node: SyntaxNode): void {
    const { type } = node;
    const { prose, interpolations, scopes, containers, declarations, keys, imports } = this.#language.syntax;
    const isProse = isListed(prose, type);
    if (isProse || isListed(interpolations, type)) {
      this.#isProse.fill(Number(isProse), node.startIndex, node.endIndex);
      return;
    }
    const { body } = this.#scopeAt(node.startIndex);
    const holdsMembers = isListed(containers, type);
    const isScope = holdsMembers || isListed(scopes, type);
    const declared = declarations[type]?.(node) ?? [];
    if (isScope && !(node.startIndex === body?.startIndex && node.endIndex === body.endIndex)) {
      // A method signature declares its name outside its scope, and a loop declares its variable inside.
      for (const outer of declared) if (isSymbol(outer)) this.#declare(outer, node);
      this.#enter(spanOf(node), -1, holdsMembers);
      for (const inner of declared) if (!isSymbol(inner)) this.#declare(inner, node);
    } else for (const each of declared) this.#declare(each, node);
    for (const key of select(node, keys?.[type])) this.#syntax.keys.push(key.startIndex);
    const statement = imports?.[type]?.(node);
    if (statement) this.#syntax.imports.push(spanOf(statement));
  }

  finish(): FileSyntax {
    const { hiddenProse, quotesTypes, codeInComments } = this.#language.syntax;
    const isProse = this.#isProse;
    for (const { startIndex, endIndex } of hiddenProse?.(this.#text) ?? []) isProse.fill(1, startIndex, endIndex);
    for (const declaration of this.#syntax.declarations) {
      const { type, name } = declaration;
      // Comments between the signature and the body are not part of the signature.
      while (declaration.headEnd > name.endIndex && this.#isFiller(declaration.headEnd - 1)) declaration.headEnd--;
      const isQuotable = quotesTypes && type && !/#|Literal|Annotated/.test(this.#textOf(type));
      if (isQuotable) isProse.fill(0, type.startIndex, type.endIndex);
    }
    for (const { 0: code, index } of codeInComments ? this.#text.matchAll(codeInComments) : []) {
      isProse.fill(0, index, index + code.length);
    }
    for (let startIndex = isProse.indexOf(1); startIndex >= 0; ) {
      const endIndex = isProse.indexOf(0, startIndex);
      this.#syntax.prose.push({ startIndex, endIndex });
      startIndex = isProse.indexOf(1, endIndex);
    }
    return this.#syntax;
  }

  #isFiller(offset: number): boolean {
    return this.#isProse[offset] === 1 || this.#text.charCodeAt(offset) <= 32;
  }

  #textOf({ startIndex, endIndex }: Span): string {
    return this.#text.slice(startIndex, endIndex);
  }

  #scopeAt(offset: number): OpenScope {
    while ((this.#open.at(-1)?.scope.endIndex ?? Number.POSITIVE_INFINITY) <= offset) this.#open.pop();
    return this.#open.at(-1) ?? this.#file;
  }

  #enter(span: Span, owner: number, holdsMembers: boolean, body?: Span): OpenScope {
    const around = this.#open.at(-1);
    const scope = {
      startIndex: span.startIndex,
      endIndex: span.endIndex,
      parent: around?.index ?? -1,
      owner,
      holdsMembers,
    };
    const index = this.#syntax.scopes.push(scope) - 1;
    const memberNames = holdsMembers ? new Set<string>() : undefined;
    const opened: OpenScope = { index, scope, body, members: around?.members, memberNames };
    if (holdsMembers) opened.members = opened;
    this.#open.push(opened);
    return opened;
  }

  #declare(declared: Declared, node: SyntaxNode): void {
    const names = this.#namesIn(declared.name);
    const name = names.pop();
    // The first rule to declare a name wins, because an outer node's rule has more context than an inner one's.
    if (!name || (this.#declaredAt.has(name.startIndex) && !declared.isOnSelf)) return;
    const extent = spanOf(declared.extent ?? node);
    const around = this.#scopeAt(extent.startIndex);
    const home = declared.isOnSelf ? (around.members ?? around) : around;
    // Only the first assignment to `self.name` declares the field. The others are references.
    if (declared.isOnSelf && declared.kind === 'field' && (home.memberNames?.has(this.#textOf(name)) ?? true)) return;
    const qualifiers = [...(declared.qualifiers ?? []).map(spanOf), ...names];
    const kind = this.#kindIn(home, declared, qualifiers.length > 0);
    const isMinor = !isSymbol({ kind }) || kind === 'field' || (declared.isMinor ?? false);
    const body = declared.body && spanOf(declared.body);
    const count = this.#syntax.declarations.push({
      // The offsets are copied one by one, because spreading `extent` here would double the time of the whole pass.
      startIndex: extent.startIndex,
      endIndex: extent.endIndex,
      kind,
      name,
      qualifiers,
      headEnd: body && kind !== 'constant' ? body.startIndex : name.endIndex,
      type: declared.type && spanOf(declared.type),
      value: declared.value && spanOf(declared.value),
      bases: declared.bases?.map(spanOf) ?? [],
      scope: home.index,
      isMinor,
      isPrototype: declared.isPrototype ?? false,
    });
    this.#declaredAt.add(name.startIndex);
    if (kind !== 'parameter') home.memberNames?.add(this.#textOf(name));
    const holdsMembers = isType(kind) || kind === 'extension' || (kind === 'constant' && body !== undefined);
    if (!isMinor) this.#enter(extent, count - 1, holdsMembers, body);
    // A prototype gets a scope of its own, so that its parameters do not leak into the scope around it.
    else if (declared.isPrototype && declared.kind === 'function') this.#enter(extent, -1, false);
  }

  /** Decides a declaration's final kind from its scope. For example, a function inside a type is a method. */
  #kindIn({ scope }: OpenScope, { kind }: Declared, isQualified: boolean): Declaration['kind'] {
    const owner = this.#syntax.declarations[scope.owner];
    const isInType = scope.holdsMembers && owner !== undefined;
    if (kind === 'function') return isInType || isQualified ? 'method' : kind;
    if (kind !== 'variable' && kind !== 'field') return kind;
    if (isInType) return 'field';
    if (scope.parent >= 0 && owner?.kind !== 'module') return 'local';
    return kind === 'field' ? kind : 'constant';
  }

  /** Finds the identifiers in a name such as `a::b<T>::c`, without its type arguments. */
  #namesIn({ startIndex, endIndex }: Span): Span[] {
    const text = this.#text.slice(startIndex, Math.min(endIndex, startIndex + MAX_NAME_LENGTH));
    if (/^\w+$/.test(text)) return [{ startIndex, endIndex }];
    return [...text.replace(/<[^()]*>/g, blank).matchAll(identifierOf(this.#language))].map(({ 0: name, index }) => ({
      startIndex: startIndex + index,
      endIndex: startIndex + index + name.length,
    }));
  }
}
