import { compareText, formatNumber, groupBy, plural, sum } from '../../base/index.ts';
import { shownPathOf } from '../../context/index.ts';
import type { Packet } from '../../index.ts';
import { titled } from './output.ts';

interface FileTokens {
  path: string;
  tokens: number;
}

/** Folders with less than this share of the tokens are added up in one row. */
const MIN_SHARE = 0.02;

/** Describes the packet's tokens as a tree of folders, largest first, so that a user can see what to exclude. */
export function describeFolders({ items }: Packet): string[] {
  const shown = items.flatMap((item) => {
    const path = shownPathOf(item);
    return path === undefined ? [] : { path, tokens: item.tokens };
  });
  const total = tokensOf(shown);
  const row = (label: string, members: readonly FileTokens[]): string[] => [
    formatNumber(tokensOf(members)).padStart(formatNumber(total).length),
    `${Math.round((100 * tokensOf(members)) / total)}%`.padStart(4),
    `${label} (${plural(new Set(members.map(({ path }) => path)).size, 'file')})`,
  ];
  const rowsIn = (parent: string, members: readonly FileTokens[], indent: string): string[][] => {
    const groups = [...groupBy(members, ({ path }) => path.slice(0, path.indexOf('/', parent.length) + 1))]
      .map(([folder, inside]) => ({ folder, inside, tokens: tokensOf(inside) }))
      .sort((a, b) => b.tokens - a.tokens || compareText(a.folder, b.folder));
    const [only] = groups;
    // Folders with a single subfolder, such as src/main/java, are collapsed.
    if (groups.length === 1 && only?.folder && indent) return rowsIn(only.folder, members, indent);
    const large = groups.filter(({ folder, tokens }) => folder && tokens >= total * MIN_SHARE);
    const rest = groups.filter((group) => !large.includes(group)).flatMap(({ inside }) => inside);
    return [
      ...large.flatMap(({ folder, inside }) => [
        row(indent + folder, inside),
        ...rowsIn(folder, inside, `${indent}  `),
      ]),
      ...(rest.length > 0 && !indent ? [row(large.length > 0 ? 'the rest' : './', rest)] : []),
    ];
  };
  return titled('Tokens by folder', rowsIn('', shown, ''));
}

const tokensOf = (members: readonly FileTokens[]): number => sum(members, ({ tokens }) => tokens);
