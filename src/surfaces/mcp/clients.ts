export interface ClientEntry {
  /** Where the entry goes. */
  file: string;
  entry: string;
  agents: string;
}

interface Launch {
  command: string;
  args: string[];
}

const pretty = (value: object): string => JSON.stringify(value, null, 2);
const usual = (docket: Launch): string => pretty({ mcpServers: { docket } });

const CLIENTS: Record<string, [file: string, entry: (launch: Launch) => string]> = {
  'claude-code': ['.mcp.json in the project', usual],
  'claude-desktop': ['claude_desktop_config.json', usual],
  cursor: ['.cursor/mcp.json in the project', usual],
  windsurf: ['~/.codeium/windsurf/mcp_config.json', usual],
  gemini: ['.gemini/settings.json in the project', usual],
  vscode: [
    '.vscode/mcp.json in the project',
    (launch) => pretty({ servers: { docket: { type: 'stdio', ...launch } } }),
  ],
  zed: ["Zed's settings.json", (docket) => pretty({ context_servers: { docket } })],
  codex: [
    '~/.codex/config.toml',
    ({ command, args }) => `[mcp_servers.docket]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`,
  ],
};

export const CLIENT_NAMES = Object.keys(CLIENTS);

const FOR_AGENTS = `## Docket

- Before you search or read files for a task, call the \`build_context\` tool with the task. Then take small steps with \`search_code\`, \`outline_file\` and \`read_code\`.
- Call \`find_references\` before you change a symbol, and \`find_symbol\` for a definition with its callers.
- Call \`search_memory\` before you assume a convention, and \`propose_commit\` when you learn a lasting fact or decision.
- Never write a \`[REDACTED:…]\` placeholder into a file.`;

export function entryFor(client: string, launch: Launch): ClientEntry {
  const [file = '', entry = usual] = CLIENTS[client] ?? [];
  return { file, entry: entry(launch), agents: FOR_AGENTS };
}
