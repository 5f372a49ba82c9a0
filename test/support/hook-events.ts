// Each agent's hook events and answers. The shapes match what `npm run bench -- agents --keep FOLDER` logs from the
// real programs, except Cursor's, which follow its documentation.
import { asLog, claudeLines, codexMeta, codexSays, cursorSays, saved, TIME } from './transcripts.ts';

const specific = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });
const permission = (permissionDecision) => (permissionDecisionReason) =>
  specific('PreToolUse', { permissionDecision, permissionDecisionReason });
const named = (hook_event_name, fields) => ({ hook_event_name, ...fields });
const call = (tool_name, tool_input) => ({ tool_name, tool_input });
const inFile = (name, records, folder) => ({ transcript_path: saved(name, asLog(records), folder) });
const roleAt = (at) => (at % 2 === 0 ? 'user' : 'assistant');

const claudeCode = {
  name: 'claude-code',
  origin: (session_id, cwd) => ({ session_id, cwd, permission_mode: 'default' }),
  start: (source) => named('SessionStart', { source }),
  prompt: (prompt) => named('UserPromptSubmit', { prompt }),
  shell: (command) => call('Bash', { command }),
  read: (file_path) => call('Read', { file_path }),
  write: (file_path, content) => call('Write', { file_path, content }),
  before: (tool) => named('PreToolUse', { ...tool, tool_use_id: 'toolu_1' }),
  after: (tool, text) => named('PostToolUse', { ...tool, tool_response: claudeResult(tool, text) }),
  stop(texts, { id, project, folder }) {
    const line = claudeLines({ sessionId: id, cwd: project });
    const records = texts.map((text, at) => line(roleAt(at), text));
    return named('Stop', { stop_hook_active: false, ...inFile(`${id}.jsonl`, records, folder) });
  },
  answers: {
    context: (additionalContext, event) => specific(event.hook_event_name, { additionalContext }),
    deny: permission('deny'),
    ask: permission('ask'),
    input: (updatedInput) => specific('PreToolUse', { updatedInput }),
    output: (text, tool) => specific('PostToolUse', { updatedToolOutput: claudeResult(tool, text) }),
    warning: (systemMessage) => ({ systemMessage }),
  },
};

const claudeResult = ({ tool_name, tool_input }, text) =>
  tool_name === 'Read'
    ? { type: 'text', file: { filePath: tool_input.file_path, content: text, startLine: 1 } }
    : { stdout: text, stderr: '', interrupted: false, isImage: false };

const codex = {
  ...claudeCode,
  name: 'codex',
  origin: (session_id, cwd) => ({ session_id, cwd, turn_id: 'turn-1', model: 'gpt-5.5', permission_mode: 'default' }),
  read: (path) => call('Bash', { command: `cat '${path}'` }),
  write: (path, content) =>
    call('apply_patch', {
      command: `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch\n`,
    }),
  after: (tool, tool_response) => named('PostToolUse', { ...tool, tool_response }),
  stop(texts, { id, project, folder }) {
    const records = [codexMeta(id, project), ...texts.map((text, at) => codexSays(roleAt(at), text))];
    return named('Stop', { stop_hook_active: false, ...inFile(`rollout-${id}.jsonl`, records, folder) });
  },
  answers: {
    ...claudeCode.answers,
    ask: undefined,
    input: (updatedInput) => specific('PreToolUse', { permissionDecision: 'allow', updatedInput }),
    output: (reason) => ({ decision: 'block', reason }),
  },
};

const gemini = {
  name: 'gemini',
  origin: (session_id, cwd) => ({ session_id, cwd, timestamp: TIME }),
  start: claudeCode.start,
  prompt: (prompt) => named('BeforeAgent', { prompt }),
  shell: (command) => call('run_shell_command', { command }),
  read: (file_path) => call('read_file', { file_path }),
  write: (file_path, content) => call('write_file', { file_path, content }),
  before: (tool) => named('BeforeTool', tool),
  after(tool, text) {
    const ofShell = `<untrusted_context>\nOutput: ${text}\nProcess Group PGID: 12641\n</untrusted_context>`;
    const llmContent = tool.tool_name === 'run_shell_command' ? ofShell : text;
    return named('AfterTool', { ...tool, tool_response: { llmContent, returnDisplay: '' } });
  },
  stop(texts, { id, folder }) {
    const messages = texts.map((text, at) => ({
      id: `message-${at}`,
      timestamp: TIME,
      ...(roleAt(at) === 'user' ? { type: 'user', content: [{ text }] } : { type: 'gemini', content: text }),
    }));
    const header = { sessionId: id, projectHash: 'f00d', startTime: TIME };
    return named('AfterAgent', inFile(`session-${id}.jsonl`, [header, ...messages], folder));
  },
  answers: {
    context: claudeCode.answers.context,
    deny: (reason) => ({ decision: 'deny', reason }),
    input: (tool_input) => specific('BeforeTool', { tool_input }),
    output: (reason) => ({ decision: 'deny', reason }),
    warning: claudeCode.answers.warning,
  },
};

const cursorPermission = (permission) => (reason) => ({ permission, user_message: reason, agent_message: reason });

const cursor = {
  name: 'cursor',
  origin: (conversation_id, root) => ({ conversation_id, generation_id: 'one', workspace_roots: [root] }),
  start: () => named('sessionStart', { composer_mode: 'agent' }),
  prompt: (prompt) => named('beforeSubmitPrompt', { prompt, attachments: [] }),
  shell: (command) => named('beforeShellExecution', { command, cwd: '', sandbox: false }),
  read: (file_path) => named('beforeReadFile', { file_path, content: '', attachments: [] }),
  write: (file_path, content) => named('preToolUse', call('Write', { file_path, content })),
  before: (event) => event,
  // Only the result of an MCP tool can be replaced.
  after: (_, text) =>
    named('postToolUse', {
      ...call('MCP:fetch', {}),
      tool_output: JSON.stringify({ content: [{ type: 'text', text }] }),
    }),
  stop(texts, { id, folder }) {
    const records = texts.map((text, at) =>
      cursorSays(roleAt(at), roleAt(at) === 'user' ? `<user_query>\n${text}\n</user_query>` : text),
    );
    return named('stop', { status: 'completed', ...inFile(`${id}/${id}.jsonl`, records, folder) });
  },
  answers: {
    context: (additional_context, { prompt }) => ({ additional_context, ...(prompt && { continue: true }) }),
    deny: cursorPermission('deny'),
    ask: cursorPermission('ask'),
    output: (text) => ({ updated_mcp_tool_output: { content: [{ type: 'text', text }] } }),
    warning: () => ({}),
  },
};

export const openCodeMessages = (sessionID, texts) =>
  texts.map((text, at) => ({
    info: { id: `msg_${at}`, sessionID, role: roleAt(at), time: { created: Date.parse(TIME) } },
    parts: [{ id: `prt_${at}`, type: 'text', text }],
  }));

const opencode = {
  name: 'opencode',
  origin: (session_id, cwd) => ({ session_id, cwd }),
  start: () => named('session.start'),
  prompt: (prompt) => named('chat.message', { prompt }),
  shell: (command) => call('bash', { command, description: 'Runs a command' }),
  read: (filePath) => call('read', { filePath }),
  write: (filePath, content) => call('write', { filePath, content }),
  before: (tool) => named('tool.execute.before', tool),
  after: (tool, tool_response) => named('tool.execute.after', { ...tool, tool_response }),
  stop: (texts, { id, project }) =>
    named('session.idle', { transcript: { info: { id, directory: project }, messages: openCodeMessages(id, texts) } }),
  answers: {
    context: (context) => ({ context }),
    deny: (deny) => ({ deny }),
    input: (input) => ({ input }),
    output: (output) => ({ output }),
    warning: (warning) => ({ warning }),
  },
};

export const AGENTS = { claudeCode, codex, gemini, cursor, opencode };
