// Cursor is closed source and needs an account, so this follows its documentation and was not run against the program.
import { join, resolve } from 'node:path';
import { folderAndParents, tryParseJson } from '../../base/index.ts';
import type { CodingAgent, FilePart } from '../agent.ts';
import { type EventOrigin, type HookEvent, optionalText, requiredText, requiredValue } from '../hooks/events.ts';
import { systemCommand } from '../install/command-line.ts';
import { instructionParts } from '../install/instructions.ts';
import { removeValue, setValue, valueAt } from '../install/json-edits.ts';
import { hooksPart, mcpServerPart } from '../install/json-parts.ts';
import { stopOf } from './shared-protocol.ts';

const NAME = 'cursor';

/** Commands, MCP calls and reads have events of their own, so `preToolUse` is needed only for these tools. */
const FILE_TOOLS = 'Write|Edit|StrReplace|Delete|Grep';

/** Adds the `version` field that Cursor's hooks file needs, and removes it when nothing else is left. */
const versioned = (part: FilePart): FilePart => ({
  ...part,
  add(text) {
    const added = part.add(text.trim() ? text : setValue('', ['version'], 1));
    return valueAt(added, ['version']) === undefined ? setValue(added, ['version'], 1) : added;
  },
  remove(text) {
    const rest = part.remove(text);
    return rest !== text && removeValue(rest, ['version']) === '' ? '' : rest;
  },
});

function originOf(event: Record<string, unknown>): EventOrigin {
  const roots = [event.workspace_roots].flat().filter((root) => typeof root === 'string');
  const cwd = optionalText(event, 'cwd');
  const place = cwd ?? optionalText(event, 'file_path') ?? optionalText(event.tool_input, 'file_path');
  const startFolder = roots.find((root) => place && folderAndParents(resolve(place)).includes(root)) ?? roots[0];
  return {
    sessionId: requiredText(event, 'conversation_id'),
    folder: resolve(startFolder ?? '.', cwd ?? '.'),
    startFolder,
  };
}

export const cursor: CodingAgent = {
  name: NAME,
  title: 'Cursor',
  guardEvents: /^(preToolUse|before(ShellExecution|MCPExecution|ReadFile))$/,
  variables: /\$\{/,
  ownNotes: /^\.cursor\/plans\//,

  parts({ scope, project, userHome, launch }) {
    const folder = join(scope === 'user' ? userHome : project, '.cursor');
    const usual = { command: systemCommand(launch('hook', NAME)), timeout: 30 };
    const guard = { ...usual, failClosed: true };
    const instructions = join(project, 'AGENTS.md');
    return [
      // Cursor starts servers in an arbitrary folder, and replaces this variable with the open project.
      mcpServerPart(join(folder, 'mcp.json'), 'mcpServers', { ...launch('mcp', '--project', '${workspaceFolder}') }),
      versioned(
        hooksPart(join(folder, 'hooks.json'), NAME, {
          sessionStart: usual,
          beforeSubmitPrompt: usual,
          beforeShellExecution: guard,
          beforeMCPExecution: guard,
          beforeReadFile: guard,
          preToolUse: { ...guard, matcher: FILE_TOOLS },
          postToolUse: { ...usual, matcher: 'MCP:.*' },
          stop: usual,
        }),
      ),
      // Cursor keeps the user's own rules in its database, and reads no file for them.
      ...(scope === 'project' ? instructionParts(NAME, [instructions], instructions) : []),
    ];
  },

  readEvent(event) {
    const before = (name: string, input: unknown, canAsk: boolean, command?: string): HookEvent => ({
      kind: 'before-tool',
      ...originOf(event),
      call: { name, input, command },
      canAsk,
      canReplace: false,
    });
    switch (event.hook_event_name) {
      case 'sessionStart':
        return { kind: 'start', ...originOf(event) };
      case 'beforeSubmitPrompt':
        return { kind: 'prompt', ...originOf(event), prompt: requiredText(event, 'prompt') };
      case 'beforeShellExecution': {
        const command = requiredText(event, 'command');
        return before('Shell', { command }, true, command);
      }
      case 'beforeMCPExecution':
        return before(requiredText(event, 'tool_name'), event.tool_input, true);
      case 'beforeReadFile':
        return before('Read', { file_path: requiredText(event, 'file_path') }, false);
      case 'preToolUse':
        return before(requiredText(event, 'tool_name'), requiredValue(event, 'tool_input'), false);
      case 'postToolUse': {
        const call = { name: requiredText(event, 'tool_name'), input: event.tool_input };
        return { kind: 'after-tool', ...originOf(event), call, output: event.tool_output };
      }
      case 'stop':
        return stopOf(event, originOf(event));
    }
  },

  writeAnswer(answer, event) {
    switch (answer.kind) {
      case 'context':
        return { additional_context: answer.text, ...(event.hook_event_name !== 'sessionStart' && { continue: true }) };
      case 'deny':
      case 'ask':
        return { permission: answer.kind, user_message: answer.reason, agent_message: answer.reason };
      case 'output': {
        // The event has a tool's result as JSON text, and the answer has it as a value.
        const { output } = answer;
        return { updated_mcp_tool_output: (typeof output === 'string' && tryParseJson(output)) || output };
      }
      default:
        return {};
    }
  },
};
