import { join } from 'node:path';
import { readLinesIfAny } from '../../base/index.ts';
import type { CodingAgent, InstallTarget } from '../agent.ts';
import { optionalText, requiredText } from '../hooks/events.ts';
import { systemCommand } from '../install/command-line.ts';
import { instructionParts } from '../install/instructions.ts';
import { hooksPart } from '../install/json-parts.ts';
import { tomlServerPart } from '../install/toml-parts.ts';
import { asReason, commandGroup, originOf, specificOutput, stopOf, toolCallOf } from './shared-protocol.ts';

const NAME = 'codex';

/** Codex hides its environment from MCP servers. Without these, the server could use another store than the hooks. */
const PASSED_VARIABLES = ['DOCKET_DATABASE_URL', 'DOCKET_KEYS', 'XDG_DATA_HOME', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME'];

const userFolder = ({ env, userHome }: InstallTarget): string => env.CODEX_HOME || join(userHome, '.codex');

const folderOf = (target: InstallTarget): string =>
  target.scope === 'user' ? userFolder(target) : join(target.project, '.codex');

export const codex: CodingAgent = {
  name: NAME,
  title: 'Codex',
  guardEvents: /^PreToolUse$/,
  ownTools: /^(\w+\.|multi_agent\w*?)?(send_input|send_message|send_user_message\w*|clear_goal)$/,

  parts(target) {
    const folder = folderOf(target);
    const top = target.scope === 'user' ? folder : target.project;
    // An event's `cwd` is the folder of one command. The hook's own folder is the one in which Codex was started.
    const command = systemCommand(target.launch('hook', NAME, '--project', '.'));
    const usual = commandGroup({ command, timeout: 30 });
    return [
      tomlServerPart(join(folder, 'config.toml'), {
        ...target.launch('mcp'),
        env_vars: PASSED_VARIABLES,
        // Deferred tools stay hidden behind a search.
        omit_tools_from: ['deferred'],
      }),
      hooksPart(join(folder, 'hooks.json'), NAME, {
        SessionStart: usual,
        UserPromptSubmit: usual,
        PreToolUse: commandGroup({ command, timeout: 30, onFailure: 'block' }),
        PostToolUse: usual,
        Stop: usual,
        // A turn that the user interrupts has no Stop. Codex warns of a longer limit for this event.
        SessionEnd: commandGroup({ command, timeout: 3 }),
      }),
      ...instructionParts(NAME, [join(top, 'AGENTS.override.md'), join(top, 'AGENTS.md')], join(top, 'AGENTS.md')),
    ];
  },

  obstacles(target) {
    // Codex keeps the trust in each hook under a key that starts with the path of its file and its event.
    const key = JSON.stringify(`${join(folderOf(target), 'hooks.json')}:pre_tool_use:`).slice(1, -1);
    if (readLinesIfAny(join(userFolder(target), 'config.toml')).some((line) => line.includes(key))) return [];
    const project = target.scope === 'project' ? 'trust this project, and ' : '';
    return [`Codex skips new hooks without a word. Start it, ${project}approve Docket's hooks with /hooks.`];
  },

  readEvent(event) {
    const origin = () => originOf(event, optionalText(event, 'workspace_cwd'));
    switch (event.hook_event_name) {
      case 'SessionStart':
        return { kind: 'start', ...origin() };
      case 'UserPromptSubmit':
        return { kind: 'prompt', ...origin(), prompt: requiredText(event, 'prompt') };
      case 'PreToolUse':
        return { kind: 'before-tool', ...origin(), call: toolCallOf(event, 'Bash'), canAsk: false, canReplace: true };
      case 'PostToolUse':
        return { kind: 'after-tool', ...origin(), call: toolCallOf(event, 'Bash'), output: event.tool_response };
      case 'Stop':
      case 'SessionEnd':
        return stopOf(event, origin());
    }
  },

  // Codex counts an answer with a field that it does not know as a failure of the hook.
  writeAnswer(answer, event) {
    switch (answer.kind) {
      case 'none':
        return {};
      case 'warning':
        return { systemMessage: answer.text };
      case 'context':
        return { ...specificOutput(event, { additionalContext: answer.text }), systemMessage: answer.warning };
      case 'deny':
      case 'ask':
        return specificOutput(event, { permissionDecision: 'deny', permissionDecisionReason: answer.reason });
      case 'input':
        // Codex takes new input only with `allow`, which skips neither its approvals nor its sandbox.
        return specificOutput(event, { permissionDecision: 'allow', updatedInput: answer.input });
      case 'output':
        return { decision: 'block', reason: asReason(answer.output) };
    }
  },
};
