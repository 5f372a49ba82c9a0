import { posix } from 'node:path';
import { compareText, termsOfWord } from '../../base/index.ts';
import { layoutOf } from '../graph/layout.ts';
import { inheritedMembers, matchesQualifiedName, namesIn } from '../named/find-definitions.ts';
import { grammarOf } from '../outline/languages.ts';
import { type CodeSymbol, innermostAt, isCallable } from '../outline/symbol.ts';
import { type FileRole, roleOf } from '../ranking/file-role.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import { mayDefine } from './defining-lines.ts';
import { type CodeHit, lineOfName } from './hit.ts';

const ROLE_ORDER: FileRole[] = ['source', 'test', 'example', 'docs', 'config', 'data'];
const MAX_WORD_LENGTH = 80;

/** Whether a query is one word or one qualified name, such as `Client.send`. */
export const isName = (query: string): boolean =>
  /^[$@]?_*[A-Za-z]\w*(?:(?:\.|::|#|->)_*[A-Za-z]\w*)*(?:\(\))?$/.test(query);

/**
 * One of the passes that the search makes over the files with the name. A hit is listed by the first pass that finds
 * it.
 */
type Pass = 'definitions' | 'inherited' | 'longerNames' | 'exactMentions' | 'otherMentions';

/**
 * Finds a name through the index, without ranking: first its definitions, then exact mentions, then other spellings. It
 * reads only as many files as a page needs, and caches each file's hits.
 */
export class NameSearch {
  readonly #names: string[];
  readonly #name: string;
  readonly #term: string;
  /** A quick prefilter, which matches every word that has the term. */
  readonly #stem: RegExp;
  readonly #steps: { pass: Pass; path: string; hits?: CodeHit[] }[];
  /** For a qualified name, the text that a line must contain to count as a mention. */
  readonly #qualified: string | undefined;

  constructor(query: string, { index }: Workspace) {
    const bare = query.replace(/^[$@]|\(\)$/g, '');
    this.#names = namesIn(bare);
    this.#name = this.#names.at(-1) ?? '';
    this.#qualified = this.#names.length > 1 ? bare.toLowerCase() : undefined;
    this.#term = termsOfWord(this.#name).at(-1) ?? '';
    // Stemming may change a word's ending, as from "happy" to "happi", so the last letters are left off.
    const start = this.#term.slice(0, Math.max(2, this.#term.length - 2));
    this.#stem = new RegExp(`${[...start].join('_*')}|${this.#name}`, 'gi');

    const owners = layoutOf(index).filesMentioning(this.#names.at(-2) ?? this.#name);
    const files = index
      .postings(this.#term)
      .map(({ file: { path }, count }) => {
        const fileName = posix.parse(path).name;
        const isNamed = this.#names.some((name) => name.toLowerCase() === fileName.toLowerCase());
        return { path, count, role: ROLE_ORDER.indexOf(roleOf(path)), isNamed: Number(isNamed) };
      })
      .filter(({ path, isNamed }) => isNamed || owners.has(path))
      .sort((a, b) => a.role - b.role || b.isNamed - a.isNamed || b.count - a.count || compareText(a.path, b.path));
    const code = files.filter(({ path }) => grammarOf(path));
    const stepsOf = (pass: Pass, some: typeof files) => some.map(({ path }) => ({ pass, path }));
    const longerNames = stepsOf('longerNames', this.#qualified ? [] : code.filter(({ role }) => role === 0));
    const exactMentions = stepsOf('exactMentions', files);
    // For a plain word, longer names come first. Someone who searches for "cookie" wants parseCookie before every line
    // with that word.
    const isPlainWord = /^[a-z]+$/.test(this.#name);
    this.#steps = [
      ...stepsOf('definitions', code),
      ...(this.#qualified ? [{ pass: 'inherited' as const, path: '' }] : []),
      ...(isPlainWord ? [...longerNames, ...exactMentions] : [...exactMentions, ...longerNames]),
      ...stepsOf('otherMentions', files),
    ];
  }

  /** Returns at least the first `count` hits, or all of them if there are fewer. */
  async first(count: number, workspace: Workspace): Promise<CodeHit[]> {
    const found: CodeHit[] = [];
    const listed = new Set<string>();
    for (const step of this.#steps) {
      if (found.length >= count) break;
      if (step.pass !== 'inherited') step.hits ??= await this.#hitsIn(step.path, step.pass, workspace);
      else step.hits ??= found.length > 0 ? [] : await this.#inherited(workspace);
      for (const hit of step.hits) {
        const places = [`${hit.start}-${hit.end} ${hit.file.path}`, `${hit.line} ${hit.file.path}`];
        if (places.some((place) => listed.has(place))) continue;
        for (const place of places) listed.add(place);
        found.push(hit);
      }
    }
    return found;
  }

  async #inherited(workspace: Workspace): Promise<CodeHit[]> {
    const paths = workspace.graph.filesMentioning(this.#names.at(-2) ?? '');
    const members = await inheritedMembers(workspace, paths, this.#names);
    return members.flatMap(({ file, symbol }) => hitOnDefinition(file, symbol, workspace));
  }

  async #hitsIn(path: string, pass: Pass, workspace: Workspace): Promise<CodeHit[]> {
    const file = workspace.open(path);
    if (!file) return [];
    // Lines are matched after masking, so that a search cannot confirm a guess at a secret.
    const masked = () => file.maskedLines(workspace.request.redact);
    if (pass === 'otherMentions') return this.#mentionsIn(file, masked(), false);
    if (pass === 'exactMentions') return file.text.includes(this.#name) ? this.#mentionsIn(file, masked(), true) : [];
    const spellings = pass === 'definitions' ? [this.#name] : this.#spellingsIn(file.text);
    const names = spellings.filter((name) => (pass === 'definitions' || name !== this.#name) && mayDefine(file, name));
    if (names.length === 0) return [];
    return (await file.symbols())
      .filter(
        (symbol) =>
          names.includes(symbol.name) && (!this.#qualified || matchesQualifiedName({ file, symbol }, this.#names)),
      )
      .sort((a, b) => Number(isSecondary(a)) - Number(isSecondary(b)))
      .flatMap((symbol) => hitOnDefinition(file, symbol, workspace));
  }

  /** Returns one hit for each function or section, at its first line that mentions the name. */
  async #mentionsIn(file: SourceFile, lines: readonly (string | undefined)[], isExact: boolean): Promise<CodeHit[]> {
    const hits = new Map<CodeSymbol | number, CodeHit>();
    for (const [at, text = ''] of lines.entries()) {
      if (this.#qualified && !text.toLowerCase().includes(this.#qualified)) continue;
      const word = this.#spellingsIn(text).find((spelling) => !isExact || spelling === this.#name);
      if (word === undefined) continue;
      const line = at + 1;
      const symbol = innermostAt(await file.symbols(), line);
      const whole = symbol && isUnit(symbol, line, file) ? symbol : undefined;
      if (hits.has(whole ?? line)) continue;
      hits.set(whole ?? line, { file, symbol, ...rangeOf(whole ?? { start: line, end: line }), line, word });
    }
    return [...hits.values()];
  }

  /** Finds the words of a text that are the name in any case or inflection, or that contain it as a part. */
  #spellingsIn(text: string): string[] {
    if (text.search(this.#stem) < 0) return [];
    const words = new Set<string>();
    for (const { index } of text.matchAll(this.#stem)) {
      let [start, end] = [index, index];
      while (index - start < MAX_WORD_LENGTH && /\w/.test(text.charAt(start - 1))) start--;
      while (end - index < MAX_WORD_LENGTH && /\w/.test(text.charAt(end))) end++;
      words.add(text.slice(start, end));
    }
    return [...words].filter((word) => word === this.#name || termsOfWord(word).includes(this.#term));
  }
}

/** Returns a hit for a definition, or none if redaction masks the symbol's name. */
function hitOnDefinition(file: SourceFile, symbol: CodeSymbol, { request }: Workspace): CodeHit[] {
  const line = lineOfName(file, symbol);
  const isShown = file.maskedLines(request.redact)[line - 1]?.includes(symbol.name);
  return isShown ? [{ file, symbol, ...rangeOf(symbol), line, word: symbol.name }] : [];
}

const rangeOf = ({ start, end }: { start: number; end: number }) => ({ start, end });

const isSecondary = ({ kind, isPrototype }: CodeSymbol): boolean => kind === 'field' || isPrototype === true;

/**
 * Whether a mention on this line makes the whole symbol the hit. A mention in a class or module body is a hit by
 * itself.
 */
const isUnit = (symbol: CodeSymbol, line: number, file: SourceFile): boolean =>
  isCallable(symbol.kind) ||
  /^(section|cell|constant|property)$/.test(symbol.kind) ||
  line === lineOfName(file, symbol);
