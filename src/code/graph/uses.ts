import { posix } from 'node:path';
import { once, splitWords, termsOfWord } from '../../base/index.ts';
import { sharedDepth } from '../languages/imports.ts';
import { isListed } from '../languages/rules.ts';
import { type CodeSymbol, isCallable, isType, type LineRange } from '../outline/symbol.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { CodeFile, Entity } from './code-file.ts';
import { isOperand, usageAt } from './expressions.ts';
import { isSame, ownerNameOf } from './members.ts';
import { moduleNameOf } from './project.ts';
import { relationAt } from './references.ts';
import { declared, entitiesOf, prefer, type Resolution } from './resolution.ts';
import { isKey, type Resolver } from './resolver.ts';
import type { Use } from './results.ts';

/** A name that occurs in at most this many files is assumed to refer to the same thing in all of them. */
const RARE_NAME_FILES = 8;

/** Finds the definitions that a range of lines calls or uses as types, each once, in order of first use. */
export async function findUses(resolver: Resolver, code: CodeFile, range: LineRange): Promise<Use[]> {
  const { file } = code;
  const tokens = code.tokens();
  const rules = code.language.names;
  const [first = 0, end = 0] = [range.start - 1, range.end].map((line) =>
    tokens.from(file.lineStarts()[line] ?? file.text.length),
  );
  const sites: { token: number; resolution: Resolution }[] = [];
  for (let token = first; token < end; token++) {
    const [name, offset] = [tokens.at(token), tokens.offsetOf(token)];
    if (!isOperand(tokens, token, rules) || isListed(rules.self, name) || isListed(rules.base, name)) continue;
    const isDeclaration = (code.declaredAt(offset)?.kind ?? 'extension') !== 'extension';
    if (isDeclaration || isKey(code, token) || code.importStatementAt(offset)) continue;
    sites.push({ token, resolution: await resolver.resolveAt(code, token) });
  }

  // Guessing comes last, so that the file limit is spent on certain results first.
  const words = once(() => new Set(splitWords(file.text)));
  const uses = new Map<CodeSymbol, Use>();
  for (const { token, resolution: resolved } of sites) {
    const name = tokens.at(token);
    const isOpen =
      resolved.is === 'unknown' || (resolved.is === 'outside' && resolved.as === 'unbound' && rules.hiddenReceivers);
    const mayCall = isOpen && (rules.bareCalls || usageAt(tokens, token, rules).isCall);
    const resolution = mayCall
      ? await resolver.once(code, `guess ${name}`, () => guess(resolver, code, name, words()))
      : resolved;
    const candidates = prefer(entitiesOf(resolution), ({ declaration }) => !declaration.isPrototype);
    const entity = likeliest(candidates, file.path);
    const symbol = entity?.code.symbols.get(entity.declaration);
    if (!entity || !symbol || resolution?.is !== 'declared') continue;
    if (entity.code === code && range.start <= symbol.signature.start && symbol.end <= range.end) continue;
    const relation = relationAt(code, token, entity);
    // A function that is passed as a value gets called somewhere, so it is needed as much as one that is called here.
    const isNeeded = relation === 'call' || isType(symbol.kind) || (isCallable(symbol.kind) && symbol.kind !== 'macro');
    if (!isNeeded) continue;
    const certain =
      resolution.certain && candidates.every((other) => other.code === entity.code || isSame(other, entity));
    const known = uses.get(symbol);
    uses.set(symbol, {
      file: entity.code.file,
      symbol,
      relation: relation === 'type' && known?.relation !== 'call' ? 'type' : 'call',
      certain: certain || (known?.certain ?? false),
      line: known?.line ?? file.lineAt(tokens.offsetOf(token)),
    });
  }
  return [...uses.values()];
}

/** Picks one of a name's possible declarations. Prefers source to tests, then the nearest, then one with a body. */
function likeliest(entities: Entity[], from: string): Entity | undefined {
  const depthOf = ({ code }: Entity) => sharedDepth(code.file.path, from);
  const inSource = prefer(entities, ({ code }) => code.file.path === from || roleOf(code.file.path) === 'source');
  const [nearest] = inSource.toSorted((a, b) => depthOf(b) - depthOf(a));
  const inFile = inSource.filter(({ code }) => code === nearest?.code);
  return nearest?.code.language.names.hoistsLocals ? inFile.at(-1) : nearest;
}

/**
 * Guesses the method for a call whose receiver has an unknown type. The guess is the only method of that name whose
 * class this file mentions, or the only one in the project. With several candidates, there is no guess.
 */
async function guess(
  { finder }: Resolver,
  code: CodeFile,
  name: string,
  words: ReadonlySet<string>,
): Promise<Resolution | undefined> {
  const { path } = code.file;
  const all = finder.filesMentioning(name, code);
  const isRare = all.length <= RARE_NAME_FILES;
  const isKnown = (other: string) =>
    other === path ||
    words.has(splitWords(moduleNameOf(other)).at(-1) ?? '') ||
    (code.language.names.reach === 'folder' && posix.dirname(other) === posix.dirname(path));
  const paths = all.filter(
    (other) => (isRare || isKnown(other)) && (roleOf(other) !== 'test' || roleOf(path) === 'test'),
  );
  const callables = (await finder.symbolsIn(paths, name)).filter(
    (entity) =>
      isCallable(entity.declaration.kind) &&
      (entity.code.isMember(entity.declaration) ||
        (entity.code.language.names.bareCalls && !entity.code.isPrivate(entity.declaration))),
  );
  const named = callables.filter((entity) => words.has(ownerNameOf(entity) ?? ''));
  // A guess by name alone needs a name of several words, because one such as `merge` may well belong to the standard
  // library.
  const chosen = named.length === 0 && isRare && termsOfWord(name).length > 1 ? callables : named;
  const owners = new Set(chosen.map((entity) => `${entity.code.file.path} ${ownerNameOf(entity)}`));
  return owners.size === 1 ? declared(chosen, false) : undefined;
}
