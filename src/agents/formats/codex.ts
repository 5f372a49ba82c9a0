import { join } from 'node:path';
import { tryReadLines } from '../../base/index.ts';
import type { CodingAgent, InstallTarget } from '../agent.ts';
import { optionalText } from '../hooks/events.ts';
import { systemCommand } from '../install/command-line.ts';
import { instructionParts } from '../install/instructions.ts';
import { hooksPart } from '../install/json-parts.ts';
import { tomlServerPart } from '../install/toml-parts.ts';
import { asReason, commandGroup, readSharedEvent, specificOutput } from './shared-protocol.ts';

const NAME = 'codex';

/**
 * Codex hides its environment from MCP servers. Without these variables, the server could use a different store than
 * the hooks.
 */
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
    // An event's `cwd` is the folder of one command. The project is the hook's own working directory, where Codex was
    // started.
    const command = systemCommand(target.launch('hook', NAME, '--project', '.'));
    const usual = commandGroup({ command, timeout: 30 });
    return [
      tomlServerPart(join(folder, 'config.toml'), {
        ...target.launch('mcp'),
        env_vars: PASSED_VARIABLES,
        // The model sees deferred tools only after searching for them.
        omit_tools_from: ['deferred'],
      }),
      hooksPart(join(folder, 'hooks.json'), NAME, {
        SessionStart: usual,
        UserPromptSubmit: usual,
        PreToolUse: commandGroup({ command, timeout: 30, onFailure: 'block' }),
        PostToolUse: usual,
        Stop: usual,
        // A turn that the user interrupts fires no Stop event. Codex shows a warning if this event has a longer
        // timeout.
        SessionEnd: commandGroup({ command, timeout: 3 }),
      }),
      ...instructionParts(NAME, [join(top, 'AGENTS.override.md'), join(top, 'AGENTS.md')], join(top, 'AGENTS.md')),
    ];
  },

  obstacles(target) {
    // Codex records its trust in a hook under a key that starts with the hook's file path and event.
    const key = JSON.stringify(`${join(folderOf(target), 'hooks.json')}:pre_tool_use:`).slice(1, -1);
    if (tryReadLines(join(userFolder(target), 'config.toml')).some((line) => line.includes(key))) return [];
    const project = target.scope === 'project' ? 'trust this project, and ' : '';
    return [`Codex skips new hooks silently. Start it, ${project}approve Docket's hooks with /hooks.`];
  },

  readEvent: (event) => readSharedEvent(event, { startFolder: optionalText(event, 'workspace_cwd'), canAsk: false }),

  // Codex treats an answer with an unknown field as a failure of the hook.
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
        // Codex accepts new input only together with `allow`, which skips neither its approvals nor its sandbox.
        return specificOutput(event, { permissionDecision: 'allow', updatedInput: answer.input });
      case 'output':
        return { decision: 'block', reason: asReason(answer.output) };
    }
  },
};
