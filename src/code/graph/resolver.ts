import { isListed } from '../languages/rules.ts';
import { isType } from '../outline/symbol.ts';
import type { CodeFile } from './code-file.ts';
import { hasReceiver, isOperand, skipSuffixes, usageAt } from './expressions.ts';
import type { Finder } from './finder.ts';
import { Members } from './members.ts';
import { Modules } from './modules.ts';
import { declared, entitiesOf, OUTSIDE, type Resolution, UNKNOWN } from './resolution.ts';
import type { ResolverContext } from './resolver-context.ts';
import { Scopes } from './scopes.ts';
import { Values } from './values.ts';

/**
 * Resolves the name at a token. Its four parts call each other through it, because a member needs its receiver's value,
 * whose type is a name in some scope, which may be imported. A resolver serves one query, and its methods must not be
 * called concurrently.
 */
export class Resolver implements ResolverContext {
  readonly finder: Finder;
  readonly scopes: Scopes = new Scopes(this);
  readonly modules: Modules = new Modules(this);
  readonly members: Members = new Members(this);
  readonly values: Values = new Values(this);
  readonly #results = new Map<object, Map<string | number, Resolution | undefined>>();

  constructor(finder: Finder) {
    this.finder = finder;
  }

  /** Computes a result once and caches it. A lookup that depends on itself, as in an import cycle, gets undefined. */
  async once(
    subject: object,
    key: string | number,
    compute: () => Promise<Resolution | undefined>,
  ): Promise<Resolution | undefined> {
    const results = this.#results.get(subject) ?? new Map<string | number, Resolution | undefined>();
    if (results.has(key)) return results.get(key);
    this.#results.set(subject, results.set(key, undefined));
    // Yielding unwinds the stack, which a chain of thousands of calls would otherwise overflow.
    await undefined;
    const result = await compute();
    results.set(key, result);
    return result;
  }

  async resolveAt(code: CodeFile, token: number): Promise<Resolution> {
    return (await this.once(code, token, () => this.#resolve(code, token))) ?? UNKNOWN;
  }

  async #resolve(code: CodeFile, token: number): Promise<Resolution> {
    const tokens = code.tokens();
    const rules = code.language.names;
    const [name, offset] = [tokens.at(token), tokens.offsetOf(token)];
    const statement = code.importStatementAt(offset);
    if (statement) return this.modules.inStatement(code, statement, name);
    if (isKey(code, token)) {
      const member = await this.#resolveKey(code, token);
      if (member.is === 'declared' || !rules.keysMayBeNames) return member;
      const plain = await this.scopes.lookUp(code, name, offset);
      return plain.is === 'declared' ? plain : member;
    }
    const usage = usageAt(tokens, token, rules);
    if (!hasReceiver(tokens, token, rules)) return this.scopes.lookUp(code, name, offset, usage);
    const accessor = tokens.at(token - 1);
    const isFromRoot =
      isListed(':: \\', accessor) && !(tokens.touchesPrevious(token - 1) && /^[\w$@>)]/.test(tokens.at(token - 2)));
    // A name after Dart's cascade (`..`) is left unresolved, because its receiver is earlier than the expression before
    // it.
    if (accessor === '..') return UNKNOWN;
    if (isFromRoot) return this.scopes.fromRoot(code, name, offset, usage);
    const receiver = await this.values.endingAt(code, token - 2);
    const isNamespace = rules.transparentNamespaces && accessor === '::' && receiver.is === 'outside';
    if (isNamespace && !/^std\b/.test(receiver.name)) return this.scopes.fromRoot(code, name, offset, usage);
    const member = await this.members.of(receiver, name, code, usage);
    if (member.is === 'declared' || !rules.importsExtensions) return member;
    const inScope = entitiesOf(await this.scopes.lookUp(code, name, offset, usage));
    return declared(inScope.filter(({ declaration }) => declaration.qualifiers.length > 0)) ?? member;
  }

  /** Resolves the key in `Config{Timeout: 1}` or `Config(timeout=1)` as a member of the type before the bracket. */
  async #resolveKey(code: CodeFile, token: number): Promise<Resolution> {
    const tokens = code.tokens();
    const opening = tokens.enclosing(token);
    const before = skipSuffixes(tokens, opening - 1);
    const otherwise = tokens.at(opening) === '{' ? UNKNOWN : OUTSIDE;
    if (!isOperand(tokens, before, code.language.names)) return otherwise;
    const type = await this.resolveAt(code, before);
    if (!entitiesOf(type).some(({ declaration }) => isType(declaration.kind))) return otherwise;
    const member = await this.members.of(type, tokens.at(token), code);
    return member.is === 'declared' ? member : OUTSIDE;
  }
}

/** Whether a token is a key or an argument's label. */
export function isKey(code: CodeFile, token: number): boolean {
  const tokens = code.tokens();
  if (code.isKey(tokens.offsetOf(token))) return true;
  const isLabel = tokens.at(token + 1) === '=' && isListed('( ,', tokens.at(token - 1));
  return isLabel && !!code.language.names.labelsArguments;
}
