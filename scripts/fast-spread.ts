// This build plugin speeds up object spreads. On Node 20, `{ ...a, b }` creates a new hidden class for each result.
// That takes 5 to 40 times as long as a plain literal, and slows down all code that reads the result. V8 avoids that
// path if the literal does not begin with the spread, so the plugin inserts the default prototype as the first member.
import type { Rolldown } from 'tsdown';

const OPENING = '__proto__: Object.prototype, ';

interface SyntaxNode {
  type?: string;
  start: number;
  key?: { name?: string; value?: unknown };
  properties?: SyntaxNode[];
}

/** Finds the offset of the first member of each object literal that begins with a spread and has further members. */
function findLeadingSpreads(node: unknown, offsets: number[] = []): number[] {
  if (typeof node !== 'object' || node === null) return offsets;
  const { type, properties = [] } = node as SyntaxNode;
  const [first, second] = type === 'ObjectExpression' ? properties : [];
  const setsPrototype = () => properties.some(({ key }) => (key?.name ?? key?.value) === '__proto__');
  if (first?.type === 'SpreadElement' && second && !setsPrototype()) offsets.push(first.start);
  for (const child of Object.values(node)) findLeadingSpreads(child, offsets);
  return offsets;
}

/** Caches the rewritten modules, because several bundles contain the same ones. */
const rewritten = new Map<string, string>();

export const fastSpread: Rolldown.Plugin = {
  name: 'fast-spread',
  transform: {
    filter: { id: /(?<!\.d)\.[cm]?[jt]s$/, code: /\{\s*\.\.\./ },
    handler(code, id) {
      const known = rewritten.get(code);
      if (known) return known;
      const offsets = findLeadingSpreads(this.parse(code, { lang: id.endsWith('ts') ? 'ts' : 'js' }));
      const pieces = [0, ...offsets.sort((a, b) => a - b)].map((start, at) => code.slice(start, offsets[at]));
      rewritten.set(code, pieces.join(OPENING));
      return rewritten.get(code);
    },
  },
};
