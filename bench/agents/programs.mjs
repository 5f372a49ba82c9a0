// Describes how to run each real agent against the scripted model, and which tool calls run a command, read a file and
// write a file in that agent.
const KEY = 'not-a-key';

const codex = (model, call) => ({
  agent: 'codex',
  command: 'codex',
  // Codex wants a person to approve new hooks with /hooks, which a script cannot do. Its own sandbox does not work
  // inside another namespace.
  args: (prompt) => ['exec', '--dangerously-bypass-hook-trust', '--sandbox', 'danger-full-access', prompt],
  env: () => ({ SCRIPTED_KEY: KEY }),
  files: (url, project) => ({
    '.codex/config.toml': `model = "${model}"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`,
  }),
  shell: (cmd) => call('exec_command', { cmd }),
  read: (path) => call('exec_command', { cmd: `cat '${path}'` }),
  write: (path, content) =>
    call(
      'apply_patch',
      `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch\n`,
    ),
});

export const PROGRAMS = {
  'Claude Code': {
    agent: 'claude-code',
    command: 'claude',
    args: (prompt) => ['-p', prompt, '--allowedTools', 'Bash,Read,Write,Edit,Grep'],
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }),
    files: () => ({}),
    shell: (command) => ({ name: 'Bash', input: { command } }),
    read: (file_path) => ({ name: 'Read', input: { file_path } }),
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  },
  Codex: codex('gpt-5.5', (name, input) => ({ name, input })),
  'Codex, code mode': codex('gpt-6-sol', (name, input) => ({
    name: 'exec',
    input: `text(await tools.${name}(${JSON.stringify(input)}));`,
  })),
  'Gemini CLI': {
    agent: 'gemini',
    command: 'gemini',
    args: (prompt) => ['--yolo', '--model', 'gemini-2.5-pro', '-p', prompt],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  },
  OpenCode: {
    agent: 'opencode',
    command: 'opencode',
    args: (prompt) => ['run', prompt],
    // OpenCode installs a package for plugins at each start, and without a network would retry for over a minute.
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
    }),
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'scripted/model',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { model: {} },
          },
        },
      }),
    }),
    shell: (command) => ({ name: 'bash', input: { command, description: 'Runs a command' } }),
    read: (filePath) => ({ name: 'read', input: { filePath } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  },
};
