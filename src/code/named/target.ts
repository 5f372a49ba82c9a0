import { plural, splitWords, termsOfWord } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import { moduleNameOf } from '../graph/project.ts';
import type { Definition, Reference, Use } from '../graph/results.ts';
import { sharedDepth } from '../languages/imports.ts';
import { grammarOf } from '../outline/languages.ts';
import { containsLine, isCallable, isType, type LineRange, lengthOf } from '../outline/symbol.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import { findTarget, formatList, unparsedAmong } from './find-definitions.ts';

export { findTarget };

// Signatures score above bodies, and both score above every search result.
const SIGNATURE_SCORES = { best: 0.99, width: 0.04 };
const BODY_SCORES = { best: 0.945, width: 0.04 };
const LINES_AROUND = 3;

const MAX_TYPE_LINES = 40;

const VERBS: Partial<Record<Reference['relation'], string>> = { call: 'calls', override: 'overrides' };

/** Code that the target uses, or that uses the target. */
interface Neighbour {
  file: SourceFile;
  name: string;
  reason: string;
  certain: boolean;
  /** The lines to show first: the signature and, for a caller, the lines with the call. */
  brief: LineRange[];
  body: LineRange;
}

/** Claims the target whole, then the signatures of what it uses and of its callers, then their bodies. */
export async function claimTarget(workspace: Workspace, target: string): Promise<Claim[]> {
  const definitions = await findTarget(workspace, target);
  const claims = definitions.map(({ file, symbol }): Claim => {
    const { start, end, qualifiedName } = symbol;
    return { file, start, end, score: 1, reason: 'the target', symbols: [qualifiedName], required: true };
  });
  const [used, callers] = [await findUsed(workspace, definitions), await findCallers(workspace, definitions)];
  // The two lists are interleaved, so that neither callers nor callees crowd out the other kind.
  const neighbours = [used, callers]
    .flatMap((list) => list.map((neighbour, turn) => ({ neighbour, turn })))
    .sort((a, b) => Number(b.neighbour.certain) - Number(a.neighbour.certain) || a.turn - b.turn);
  for (const [rank, { neighbour }] of neighbours.entries()) {
    const { file, name, reason, brief, body } = neighbour;
    const scoreIn = ({ best, width }: typeof BODY_SCORES) => best - (width * rank) / neighbours.length;
    const claim = { file, reason: neighbour.certain ? reason : `${reason} (by name only)`, symbols: [name] };
    for (const [at, { start, end }] of brief.entries()) {
      // The call outranks its caller's signature, so that a tight budget never shows the signature alone.
      claims.push({
        ...claim,
        start,
        end,
        score: scoreIn(SIGNATURE_SCORES) - (at / brief.length) * (0.02 / neighbours.length),
      });
    }
    claims.push({ ...claim, start: body.start, end: body.end, score: scoreIn(BODY_SCORES) });
  }
  return claims;
}

async function findUsed({ graph }: Workspace, targets: [Definition, ...Definition[]]): Promise<Neighbour[]> {
  const uses = new Map<Definition['symbol'], Use>();
  for (const { file, symbol } of targets) {
    for (const use of (await graph.usesIn(file, symbol)).uses) if (!uses.has(use.symbol)) uses.set(use.symbol, use);
  }
  const [{ symbol: target }] = targets;
  return [...uses.values()]
    .filter(({ symbol }) => !targets.some((other) => other.symbol === symbol))
    .sort((a, b) => Number(b.relation === 'call') - Number(a.relation === 'call'))
    .map(({ file, symbol, relation, certain }) => ({
      file,
      name: symbol.qualifiedName,
      reason: `${relation === 'call' ? 'called by' : 'a type used by'} ${target.qualifiedName}`,
      certain,
      brief: [symbol.signature],
      // Only the signature of a long type is shown, because its body would crowd out every caller and the target uses
      // only a little of it.
      body: !isCallable(symbol.kind) && lengthOf(symbol) > MAX_TYPE_LINES ? symbol.signature : symbol,
    }));
}

async function findCallers(workspace: Workspace, targets: [Definition, ...Definition[]]): Promise<Neighbour[]> {
  const [target] = targets;
  const { qualifiedName, name } = target.symbol;
  const isInTarget = ({ file, line }: Reference) =>
    targets.some((own) => own.file === file && containsLine(own.symbol, line));
  const { references } = await workspace.graph.referencesTo(targets);
  const sites = references.filter((site) => site.relation !== 'import' && !isInTarget(site));
  const shown = sites.filter(
    (site) => site.certain || site.throughBase || site.relation === 'override' || probablyRefersTo(site, target),
  );
  if (shown.length < sites.length) {
    const count = plural(sites.length - shown.length, 'other line uses', 'other lines use');
    workspace.notes.push(`Not shown as callers: ${count} the name ${name} with no sign of meaning ${qualifiedName}.`);
  }
  const family = grammarOf(target.file.path)?.family;
  const related = workspace.graph.filesMentioning(name).filter((path) => grammarOf(path)?.family === family);
  const unparsed = await unparsedAmong(workspace, related, name);
  if (unparsed.length > 0)
    workspace.notes.push(`Callers of ${qualifiedName} may be missing from ${formatList(unparsed)}.`);

  const nearness = ({ file, relation }: Reference) =>
    (roleOf(file.path) === 'source' ? 2000 : 0) +
    (relation === 'call' ? 1000 : 0) +
    sharedDepth(file.path, target.file.path);
  const callers = new Map<object, Neighbour>();
  for (const site of shown.sort((a, b) => Number(b.certain) - Number(a.certain) || nearness(b) - nearness(a))) {
    const { file, line, enclosing, certain, relation } = site;
    const call = { start: line, end: line };
    // Outside a function, as in a class body or a test's callback, the lines around the call serve as the body.
    const isWhole = enclosing && !isType(enclosing.kind) && !/^(module|extension)$/.test(enclosing.kind);
    const known = isWhole ? callers.get(enclosing) : undefined;
    if (known) known.brief.splice(-1, 0, call);
    else {
      callers.set(isWhole ? enclosing : site, {
        file,
        name: enclosing?.qualifiedName ?? '(top level)',
        reason: `${VERBS[relation] ?? 'uses'} ${qualifiedName}`,
        certain,
        brief: enclosing ? [call, enclosing.signature] : [call],
        body: isWhole
          ? enclosing
          : { start: Math.max(1, line - LINES_AROUND), end: Math.min(file.lines.length, line + LINES_AROUND) },
      });
    }
  }
  return [...callers.values()];
}

/**
 * Whether a name-only match probably refers to the target. It does if the enclosing function mentions the target's
 * class, or if the receiver is named after that class, as `client` is after `HttpClient`.
 */
function probablyRefersTo({ file, line, enclosing }: Reference, { file: home, symbol }: Definition): boolean {
  const owner = symbol.qualifiedName.split('.').at(-2);
  const text = file.lines[line - 1] ?? '';
  if (!owner) return !text.includes(`.${symbol.name}`) || text.includes(moduleNameOf(home.path));
  const around =
    enclosing && isCallable(enclosing.kind) ? file.lines.slice(enclosing.signature.start - 1, enclosing.end) : [text];
  if (around.some((each) => splitWords(each).includes(owner))) return true;
  const lastPartOf = (word: string) => termsOfWord(word).at(-2) ?? termsOfWord(word).at(-1);
  const words = splitWords(text);
  return words.some((word, at) => words[at + 1] === symbol.name && lastPartOf(word) === lastPartOf(owner));
}
