import type { Launch } from '../agent.ts';
import { INSTRUCTIONS } from './instructions.ts';

/** What `docket setup` prints for the user to paste. */
export interface ClientEntry {
  /** The file to paste the entry into. */
  file: string;
  entry: string;
  /** The instructions file that the client reads. */
  agentsFile: string;
  agents: string;
}

interface Client {
  /** The file for an entry that names a project. */
  file: string;
  /** The config file for all projects, if the client usually has one. An entry in it names no project. */
  globalFile?: string;
  entry?(launch: Launch): string;
  agentsFile?: string;
}

const pretty = (value: object): string => JSON.stringify(value, null, 2);
const usualEntry = (docket: Launch): string => pretty({ mcpServers: { docket } });

const WINDSURF_FILE = '~/.codeium/windsurf/mcp_config.json';

const CLIENTS: Record<string, Client> = {
  'claude-code': { file: '.mcp.json in the project', agentsFile: 'CLAUDE.md' },
  'claude-desktop': { file: 'claude_desktop_config.json' },
  cursor: { file: '.cursor/mcp.json in the project' },
  windsurf: { file: WINDSURF_FILE, globalFile: WINDSURF_FILE },
  gemini: { file: '.gemini/settings.json in the project', agentsFile: 'GEMINI.md' },
  vscode: {
    file: '.vscode/mcp.json in the project',
    entry: (launch) => pretty({ servers: { docket: { type: 'stdio', ...launch } } }),
  },
  zed: {
    file: '.zed/settings.json in the project',
    globalFile: "Zed's settings.json",
    entry: (docket) => pretty({ context_servers: { docket } }),
  },
  codex: {
    file: '.codex/config.toml in the project',
    globalFile: '~/.codex/config.toml',
    entry: ({ command, args }) =>
      `[mcp_servers.docket]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`,
  },
  opencode: {
    file: 'opencode.json in the project',
    entry: ({ command, args }) => pretty({ mcp: { docket: { type: 'local', command: [command, ...args] } } }),
  },
};

/**
 * Returns the MCP entry for a client. `isNamed` means that the user asked for this project, and did not merely run the
 * command in it.
 */
export function entryFor(
  name: string,
  launch: (...words: string[]) => Launch,
  project: { root: string; isNamed: boolean },
): ClientEntry {
  const { file = '', globalFile, entry = usualEntry, agentsFile = 'AGENTS.md' } = CLIENTS[name] ?? {};
  const placed =
    globalFile && !project.isNamed
      ? { file: globalFile, entry: entry(launch('mcp')) }
      : { file, entry: entry(launch('mcp', '--project', project.root)) };
  return { ...placed, agentsFile, agents: INSTRUCTIONS };
}
