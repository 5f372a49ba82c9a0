import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../base/index.ts';
import type { FilePart } from '../agent.ts';
import { appendItem, type JsonPath, removeValue, setValue, valueAt } from './json-edits.ts';

/** Builds the `docket` entry among a file's MCP servers. Fields that the user added to it, such as `env`, are kept. */
export const mcpServerPart = (path: string, servers: string, entry: Record<string, unknown>): FilePart => ({
  path,
  purpose: 'MCP server',
  add: (text) =>
    Object.entries(entry).reduce((edited, [key, value]) => setValue(edited, [servers, 'docket', key], value), text),
  remove: (text) => removeValue(text, [servers, 'docket']),
});

/**
 * Builds Docket's entries under `hooks`, which maps each event to a list. An entry of such a list is a handler, or a
 * group with its handlers in `hooks`.
 */
export function hooksPart(path: string, agent: string, entries: Record<string, object>): FilePart {
  // The command is recognised wherever Docket was installed, so that a new path replaces an old one.
  const ownCommand = new RegExp(`(docket[\\w.-]*|cli\\.js)['"]? hook ${agent}(?![\\w-])`);
  const isOwn = (handler: unknown) => isRecord(handler) && ownCommand.test(String(handler.command));

  /** Lists the paths of Docket's entries, last first, so that removing one does not move the others. */
  const ownPaths = (text: string): JsonPath[] =>
    Object.entries(Object(valueAt(text, ['hooks'])))
      .flatMap(([event, list]) =>
        (Array.isArray(list) ? list : []).flatMap((entry, at): JsonPath[] => {
          const handlers: unknown[] = Array.isArray(entry?.hooks) ? entry.hooks : [entry];
          if (handlers.length > 0 && handlers.every(isOwn)) return [['hooks', event, at]];
          return handlers.flatMap((handler, inner) => (isOwn(handler) ? [['hooks', event, at, 'hooks', inner]] : []));
        }),
      )
      .reverse();

  const remove = (text: string) => ownPaths(text).reduce(removeValue, text);
  return {
    path,
    purpose: 'hooks',
    remove,
    add(text) {
      const present = ownPaths(text).map((at) => [at[1], valueAt(text, at)]);
      const wanted = Object.entries(entries);
      if (present.length === wanted.length && isDeepStrictEqual(Object.fromEntries(present), entries)) return text;
      return wanted.reduce((edited, [event, entry]) => appendItem(edited, ['hooks', event], entry), remove(text));
    },
  };
}
