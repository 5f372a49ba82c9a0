import { groupBy, plural } from '../../base/index.ts';
import type { Exclusion } from '../../context/index.ts';
import type { Reference, Use } from '../graph/results.ts';
import { type CodeSymbol, containsLine, isCallable, type LineRange, lengthOf } from '../outline/symbol.ts';
import { isTest, roleOf } from '../ranking/file-role.ts';
import type { Lead } from '../ranking/leads.ts';
import type { Workspace } from '../workspace.ts';
import type { FocusRange } from './focus.ts';

/** How much a reader needs the signature and the body of a neighbouring symbol, relative to the code in focus. */
export interface NeighbourWeights {
  signature: number;
  body: number;
}

/** The file limit for each graph search. A common name is in very many files, and each would have to be parsed. */
const MAX_FILES = 12;
/** A type of at most this many lines is shown whole, because its first line alone says little. */
const SHORT_TYPE = 15;
const LINES_AROUND_CALL = 2;

/** Follows the graph one step from each range: to what it calls, to the types that it uses, and to its callers. */
export async function followStructure(
  workspace: Workspace,
  ranges: readonly FocusRange[],
  needs: NeighbourWeights,
): Promise<{ leads: Lead[]; excluded: Exclusion[] }> {
  const leads: Lead[] = [];
  const excluded: Exclusion[] = [];
  for (const focusRange of ranges) {
    const { file } = focusRange;
    const subject = focusRange.symbols[0]?.qualifiedName ?? `${file.path}:${focusRange.start}`;
    const noteUnread = (count: number, what: string): void => {
      const detail = `${plural(count, 'more file')} may hold ${what}; name it as the target to search them all`;
      if (count > 0) excluded.push({ kind: 'code', symbols: [subject], reason: 'file_limit', detail });
    };

    const { uses, unreadFiles } = await workspace.graph.usesIn(file, focusRange, { maxFiles: MAX_FILES });
    noteUnread(unreadFiles, `what ${subject} uses`);
    const certain = uses.filter(
      (use) => use.certain && !(use.file === file && containsLine(use.symbol, focusRange.start)),
    );
    // The more neighbours a range has, the less each of them is needed.
    for (const use of certain)
      leads.push(...leadsToUse(use, subject, focusRange.weight / Math.sqrt(certain.length), needs));

    const functions = focusRange.symbols.filter((symbol) => isCallable(symbol.kind) && !isTest(symbol));
    for (const symbol of functions.length <= 2 ? functions : []) {
      const found = await workspace.graph.referencesTo({ file, symbol }, { maxFiles: MAX_FILES, skipsTests: true });
      noteUnread(found.unreadFiles, `callers of ${symbol.qualifiedName}`);
      const calls = found.references.filter((site) => isProductCall(site) && site.enclosing !== symbol);
      const callers = groupBy(calls, ({ enclosing }) => enclosing);
      for (const [call] of callers.values()) {
        if (call)
          leads.push(...leadsToCaller(call, symbol, focusRange.weight / functions.length / callers.size, needs));
      }
    }
  }
  return { leads, excluded };
}

const isProductCall = ({ certain, relation, file, enclosing }: Reference): boolean =>
  certain && relation === 'call' && roleOf(file.path) === 'source' && enclosing !== undefined && !isTest(enclosing);

const withoutComments = ({ signature, end }: CodeSymbol): LineRange => ({ start: signature.start, end });

function leadsToUse({ file, symbol, relation }: Use, user: string, weight: number, needs: NeighbourWeights): Lead[] {
  const reason = `${relation === 'call' ? 'called' : 'used'} by ${user}`;
  const lead = { file, reason, symbols: [symbol.qualifiedName], fileChance: weight, match: 'linked' } as const;
  const whole = withoutComments(symbol);
  if (isCallable(symbol.kind)) {
    return [
      { ...lead, ...symbol.signature, chance: weight * needs.signature },
      { ...lead, ...whole, chance: weight * needs.body },
    ];
  }
  return [{ ...lead, ...(lengthOf(whole) <= SHORT_TYPE ? whole : symbol.signature), chance: weight * needs.signature }];
}

function leadsToCaller(
  { file, enclosing, line }: Reference,
  callee: CodeSymbol,
  weight: number,
  needs: NeighbourWeights,
): Lead[] {
  if (!enclosing) return [];
  const reason = `calls ${callee.qualifiedName}`;
  const lead = { file, reason, symbols: [enclosing.qualifiedName], fileChance: weight, match: 'linked' } as const;
  const { signature } = enclosing;
  const isNear = line - signature.end <= 4 * LINES_AROUND_CALL;
  const call = {
    start: isNear ? signature.start : line - LINES_AROUND_CALL,
    end: Math.min(enclosing.end, line + LINES_AROUND_CALL),
  };
  return [
    { ...lead, ...call, chance: 2 * weight * needs.signature },
    // The signature is worth less than the call, so that no caller is shown without its call.
    ...(isNear ? [] : [{ ...lead, ...signature, chance: 0.5 * weight * needs.signature }]),
    { ...lead, ...withoutComments(enclosing), chance: weight * needs.body },
  ];
}
