import { existsSync, realpathSync } from 'node:fs';
import { DocketError } from '../../base/index.ts';
import type { FilePart } from '../agent.ts';
import { appendParagraph, removeParagraph } from './paragraphs.ts';

export const INSTRUCTIONS = `## Docket

- Before you search or read files for a task, call the \`build_context\` tool with the task. Then take small steps with \`search_code\`, \`outline_file\` and \`read_code\`.
- Call \`find_references\` before you change a symbol, and \`find_symbol\` for a definition with its callers.
- Call \`search_memory\` before you assume a convention, and \`propose_commit\` when you learn a lasting fact or decision.
- Never write a \`[REDACTED:…]\` placeholder into a file.`;

// This version of the instructions is installed together with the hooks. A hook restores a placeholder that is written
// back to its own file, so the agent must keep the placeholder or the secret would be lost.
const WITH_HOOKS = INSTRUCTIONS.replace(
  /- Never write .*/,
  '- A `[REDACTED:…]` placeholder stands for a secret. Keep it as it is when you rewrite its file, and never copy it elsewhere. An edit may not find old text that holds one, so match only the text beside it, or write the whole file. Change such a file with your editing tools, not with a shell command.',
);

const START = /^<!-- docket:start\b/gm;
const BLOCK = /^<!-- docket:start for ([\w, -]+) -->[ \t]*\n[\s\S]*?^<!-- docket:end -->[ \t]*\n?/m;

/**
 * Edits the list of agents in Docket's block. Several agents read AGENTS.md, so the block is removed only when the last
 * of them is uninstalled.
 */
function withAgents(text: string, change: (agents: string[]) => string[]): string {
  const [block, names] = BLOCK.exec(text) ?? [];
  if ((text.match(START)?.length ?? 0) !== (block ? 1 : 0))
    throw new DocketError(
      'invalid_input',
      'its lines <!-- docket:start … --> and <!-- docket:end --> are not one pair',
    );
  const agents = [...new Set(change(names?.split(', ') ?? []))].sort();
  if (agents.length === 0) return removeParagraph(text, BLOCK);
  const wanted = `<!-- docket:start for ${agents.join(', ')} -->\n\n${WITH_HOOKS}\n\n<!-- docket:end -->`;
  if (!block) return appendParagraph(text, wanted);
  return text.replace(BLOCK, () => wanted + (block.endsWith('\n') ? '\n' : ''));
}

/**
 * Puts the instructions into the first of `candidates` that exists, or else into `fallback`. An agent reads only the
 * first such file, so creating its preferred file would hide the one that the user has. A block in any other candidate
 * is removed.
 */
export function instructionParts(agent: string, candidates: readonly string[], fallback: string): FilePart[] {
  const existing = candidates.filter((path) => existsSync(path));
  const [chosen = fallback, ...others] = existing;
  const remove = (text: string) => {
    const isAgentListed = BLOCK.exec(text)?.[1]?.split(', ').includes(agent) ?? true;
    return isAgentListed ? withAgents(text, (agents) => agents.filter((name) => name !== agent)) : text;
  };
  const add = (text: string) => withAgents(text, (agents) => [...agents, agent]);
  return [
    { path: chosen, purpose: 'instructions', add, remove },
    // Links to the chosen file are skipped, or the new block would be removed again. CLAUDE.md often links to
    // AGENTS.md.
    ...others
      .filter((path) => realpathSync(path) !== realpathSync(chosen))
      .map((path): FilePart => ({ path, purpose: 'instructions', add: remove, remove })),
  ];
}
