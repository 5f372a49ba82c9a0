// No TOML library for JavaScript preserves comments, so the table is edited as text and a parser checks the result.
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { DocketError } from '../../base/index.ts';
import type { FilePart } from '../agent.ts';
import { appendParagraph, removeParagraph } from './paragraphs.ts';

type Table = Record<string, unknown>;

const HEADER = String.raw`^[ \t]*\[\s*mcp_servers\s*\.\s*["']?docket["']?\s*`;
/** Matches a table's body, which ends before the comments and blank lines that precede the next header. */
const BODY = String.raw`\].*\n?(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#[].*(?:\n|$))*`;
const OWN_TABLE = new RegExp(HEADER + BODY, 'm');
const OWN_OR_INNER_TABLE = new RegExp(String.raw`${HEADER}(?:\.[^\]\n]+)?${BODY}`, 'm');

export function parseToml(text: string): Table {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the message's first line is used. The others quote the source, which may hold a secret.
    const what = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new DocketError('invalid_input', `it is not valid TOML (line ${error.line}: ${what})`);
  }
}

function split(text: string): { own: Table | undefined; others: Table } {
  const { mcp_servers: servers, ...settings } = parseToml(text);
  const { docket, ...otherServers } = Object(servers);
  return { own: docket && { ...docket }, others: { settings, otherServers } };
}

/**
 * Returns `after` if it differs from `before` only in Docket's table and that table passes `isRight`. Throws otherwise.
 */
function checked(before: string, after: string, isRight: (own: Table | undefined) => boolean): string {
  try {
    const { own, others } = split(after);
    if (isRight(own) && isDeepStrictEqual(others, split(before).others)) return after;
  } catch {}
  throw new DocketError('invalid_input', 'its MCP servers are not written as tables such as [mcp_servers.docket]');
}

/** Builds the table `[mcp_servers.docket]`. Keys that the user added to it are kept, and so are whole-line comments. */
export function tomlServerPart(path: string, entry: Table): FilePart {
  const isCurrent = (own: Table | undefined) => isDeepStrictEqual({ ...own, ...entry }, own);
  const serialize = (table: Table) => stringify({ mcp_servers: { docket: table } }).trim();
  return {
    path,
    purpose: 'MCP server',
    add(text) {
      if (isCurrent(split(text).own)) return text;
      const updated = text.replace(OWN_TABLE, (table) => {
        const comments = table.match(/^[ \t]*#.*\n/gm) ?? [];
        return `${comments.join('')}${serialize({ ...split(table).own, ...entry })}\n`;
      });
      return checked(text, updated === text ? appendParagraph(text, serialize(entry)) : updated, isCurrent);
    },
    remove(text) {
      if (!split(text).own) return text;
      let rest = text;
      while (OWN_OR_INNER_TABLE.test(rest)) rest = removeParagraph(rest, OWN_OR_INNER_TABLE);
      return checked(text, rest, (own) => own === undefined);
    },
  };
}
