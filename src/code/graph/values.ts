import type { Span } from '../languages/language.ts';
import { isListed } from '../languages/rules.ts';
import { isCallable, isType } from '../outline/symbol.ts';
import type { CodeFile, Entity } from './code-file.ts';
import { chainStart, hasReceiver, isOperand, namedType, skipSuffixes } from './expressions.ts';
import { declared, derivedFrom, OUTSIDE_OBJECT, prefer, type Resolution, UNKNOWN } from './resolution.ts';
import type { ResolverContext } from './resolver-context.ts';

const VALUE_PREFIXES = 'await try new mut & * ? ! \\';
/** Types that reveal nothing about a value's members. */
const ANY_TYPES = 'any unknown object Object Any AnyObject dynamic mixed var auto anytype void interface Union';

/** Infers the type of a receiver, using only declared types, constructor calls and return types. */
export class Values {
  readonly #resolver: ResolverContext;

  constructor(resolver: ResolverContext) {
    this.#resolver = resolver;
  }

  /** Resolves the value of the chain of names and calls whose last token is `end`. */
  async endingAt(code: CodeFile, end: number): Promise<Resolution> {
    return (await this.#resolver.once(code, `value ${end}`, () => this.#evaluate(code, end))) ?? UNKNOWN;
  }

  async #evaluate(code: CodeFile, end: number): Promise<Resolution> {
    const tokens = code.tokens();
    const rules = code.language.names;
    const last = skipSuffixes(tokens, end);
    const text = tokens.at(last);
    if (/^["'`\d]/.test(text)) return OUTSIDE_OBJECT;
    if (isOperand(tokens, last, rules)) return this.#ofName(code, last, false);
    const opening = tokens.partnerOf(last);
    if (opening < 0 || opening > last) return UNKNOWN;
    const before = skipSuffixes(tokens, opening - 1);
    const follows = isOperand(tokens, before, rules) || /^[)\]}]$/.test(tokens.at(before));
    if (text === ']') return tokens.touchesPrevious(opening) && follows ? UNKNOWN : OUTSIDE_OBJECT;
    if (isOperand(tokens, before, rules)) return this.#ofName(code, before, true);
    // A block after a call is a trailing lambda or an anonymous class's body.
    if (text === '}') return tokens.at(before) === ')' && rules.implicitSelf ? this.endingAt(code, before) : UNKNOWN;
    // This is Go's `value.(Type)`.
    if (tokens.at(before) === '.') return this.#ofTypeTokens(code, opening + 1, last - 1);
    return follows ? UNKNOWN : this.#ofTokens(code, opening + 1, last - 1);
  }

  async #ofName(code: CodeFile, token: number, isCalled: boolean): Promise<Resolution> {
    const tokens = code.tokens();
    const rules = code.language.names;
    const name = tokens.at(token);
    const resolution = await this.#resolver.resolveAt(code, token);
    if (resolution.is !== 'declared' && hasReceiver(tokens, token, rules) && isListed(rules.passThrough, name)) {
      const receiver = await this.endingAt(code, token - 2);
      // The result is unknown for an outside type, because its method may return anything that the type contains.
      return receiver.is === 'declared' ? receiver : UNKNOWN;
    }
    if (resolution.is === 'outside' && resolution.as === 'unbound' && rules.implicitValues?.test(name)) return UNKNOWN;
    if (!isCalled) return this.of(resolution);
    const isCapitalised = /^_*[A-Z]/.test(name);
    if (resolution.is === 'outside') {
      const isConstructed =
        isCapitalised && resolution.as !== 'member' && (rules.constructsByCall || this.#followsNew(code, token));
      return resolution.as === 'object' || isConstructed ? { ...resolution, as: 'object' } : UNKNOWN;
    }
    if (resolution.is !== 'declared') return UNKNOWN;
    // Calling a variable returns an unknown function's result, unless the variable is an alias for a class.
    const callees = resolution.entities.filter(
      ({ declaration: { kind, type } }) => isCallable(kind) || isType(kind) || (isCapitalised && !type),
    );
    return this.of(declared(callees, resolution.certain) ?? UNKNOWN);
  }

  #followsNew(code: CodeFile, token: number): boolean {
    const tokens = code.tokens();
    let first = token;
    while (hasReceiver(tokens, first, code.language.names) && tokens.isName(first - 2)) first -= 2;
    return tokens.at(first - 1) === 'new';
  }

  /**
   * Resolves the thing whose members a name exposes: a variable's type, a function's result, or the type or module
   * itself.
   */
  async of(resolution: Resolution): Promise<Resolution> {
    if (resolution.is === 'outside') return resolution.as === 'member' ? UNKNOWN : resolution;
    if (resolution.is !== 'declared') return resolution;
    const types = resolution.entities.filter(
      ({ declaration: { kind, isPrototype } }) => isType(kind) || (kind === 'module' && !isPrototype),
    );
    if (types.length > 0) return { ...resolution, entities: types };
    const modules = prefer(resolution.entities, ({ declaration }) => declaration.kind === 'module');
    const [entity] = prefer(modules, ({ declaration }) => declaration.type !== undefined);
    const value = entity && (await this.#resolver.once(entity.declaration, 'value', () => this.#ofEntity(entity)));
    // A value of unknown type still has the members that are declared on it, as in `app.use = function () {}`.
    return value && value.is !== 'unknown' ? derivedFrom(resolution, value) : resolution;
  }

  async #ofEntity({ code, declaration }: Entity): Promise<Resolution | undefined> {
    const { kind, type, value, name } = declaration;
    if (kind === 'module') {
      const path = code.language.modules?.submodule?.(code.textOf(name), code.file.path, this.#resolver.finder.project);
      return path ? { is: 'module', paths: [path] } : undefined;
    }
    if (kind === 'constructor') return this.#resolver.members.ownerOf({ code, declaration });
    if (!isCallable(kind) && kind !== 'property' && code.bodyOf(declaration) !== undefined) return undefined;
    const written = type ? await this.ofType(code, type) : UNKNOWN;
    if (written.is !== 'unknown' || !value) return written;
    const tokens = code.tokens();
    return this.#ofTokens(code, tokens.from(value.startIndex), tokens.from(value.endIndex) - 1);
  }

  /** Resolves the value of an expression, if it is a single chain or a cast. */
  async #ofTokens(code: CodeFile, start: number, last: number): Promise<Resolution> {
    const tokens = code.tokens();
    const rules = code.language.names;
    let first = start;
    while (first < last && isListed(VALUE_PREFIXES, tokens.at(first))) first++;
    if (first > last) return UNKNOWN;
    const chain = chainStart(tokens, last, rules);
    if (tokens.at(chain - 1) === 'as' && chain > first) return this.#ofTypeTokens(code, chain, last);
    const castEnd = tokens.at(first) === '(' ? tokens.partnerOf(first) : -1;
    if (castEnd > 0 && castEnd < last && isOperand(tokens, castEnd + 1, rules) && chain === castEnd + 1) {
      return this.#ofTypeTokens(code, first + 1, castEnd - 1);
    }
    return chain <= first ? this.endingAt(code, last) : UNKNOWN;
  }

  /** Resolves the type that a span of the text names. */
  ofType(code: CodeFile, { startIndex, endIndex }: Span): Promise<Resolution> {
    const tokens = code.tokens();
    return this.#ofTypeTokens(code, tokens.from(startIndex), tokens.from(endIndex) - 1);
  }

  async #ofTypeTokens(code: CodeFile, first: number, last: number): Promise<Resolution> {
    const tokens = code.tokens();
    const token = namedType(tokens, first, last, code.language.names);
    if (token === 'collection') return OUTSIDE_OBJECT;
    if (token === 'unclear' || isListed(ANY_TYPES, tokens.at(token))) return UNKNOWN;
    const resolution = await this.#resolver.resolveAt(code, token);
    if (resolution.is !== 'outside') return this.of(resolution);
    // Utility types such as TypeScript's `ReturnType` compute their type from an argument, so it is unknown here.
    const isComputed = /^(ReturnType|InstanceType|Extract|Exclude)$/.test(tokens.at(token));
    return isComputed ? UNKNOWN : { is: 'outside', name: resolution.name || tokens.at(token), as: 'object' };
  }
}
