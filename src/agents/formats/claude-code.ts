import { join } from 'node:path';
import { tryReadLines } from '../../base/index.ts';
import type { CodingAgent, InstallTarget } from '../agent.ts';
import { posixCommand } from '../install/command-line.ts';
import { instructionParts } from '../install/instructions.ts';
import { hooksPart, mcpServerPart } from '../install/json-parts.ts';
import { commandGroup, readSharedEvent, specificOutput } from './shared-protocol.ts';

const NAME = 'claude-code';

const userFolder = ({ env, userHome }: InstallTarget): string => env.CLAUDE_CONFIG_DIR || join(userHome, '.claude');

function filesOf(target: InstallTarget) {
  const { scope, project, userHome, env } = target;
  if (scope === 'user') {
    return {
      servers: join(env.CLAUDE_CONFIG_DIR || userHome, '.claude.json'),
      settings: join(userFolder(target), 'settings.json'),
      instructions: [join(userFolder(target), 'CLAUDE.md')] as const,
    };
  }
  return {
    servers: join(project, '.mcp.json'),
    // The hooks contain this machine's paths and fail closed, so in the shared settings they would lock colleagues out.
    settings: join(project, '.claude/settings.local.json'),
    instructions: [join(project, 'CLAUDE.md'), join(project, '.claude/CLAUDE.md'), join(project, 'AGENTS.md')] as const,
  };
}

export const claudeCode: CodingAgent = {
  name: NAME,
  title: 'Claude Code',
  guardEvents: /^PreToolUse$/,
  variables: /\$\{/,
  ownTools: /^(SendMessage|KillShell|KillBash|CronDelete|TeamDelete|PushNotification)$/,
  ownNotes: /^\.claude\/(plans|projects\/[^/]+\/memory)\//,
  skipsHookOnFailure: true,

  parts(target) {
    const { servers, settings, instructions } = filesOf(target);
    const handler = { command: posixCommand(target.launch('hook', NAME)), timeout: 30 };
    const usual = commandGroup(handler);
    return [
      // Without `alwaysLoad`, the model sees the tools only after searching for them.
      mcpServerPart(servers, 'mcpServers', { ...target.launch('mcp'), alwaysLoad: true }),
      hooksPart(settings, NAME, {
        SessionStart: usual,
        UserPromptSubmit: usual,
        PreToolUse: commandGroup({ ...handler, onFailure: 'block' }),
        PostToolUse: usual,
        Stop: usual,
        // A turn that the user interrupts fires no Stop event.
        SessionEnd: usual,
      }),
      ...instructionParts(NAME, instructions, instructions[0]),
    ];
  },

  obstacles: (target) =>
    ['settings.json', 'settings.local.json']
      .flatMap((name) => [join(userFolder(target), name), join(target.project, '.claude', name)])
      .filter((path) => /"disableAllHooks"\s*:\s*true/.test(tryReadLines(path).join('\n')))
      .map((path) => `No hook runs while disableAllHooks is set in ${path}.`),

  readEvent: (event, env) => readSharedEvent(event, { startFolder: env.CLAUDE_PROJECT_DIR, canAsk: true }),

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
        return specificOutput(event, {
          permissionDecision: answer.kind,
          permissionDecisionReason: answer.reason,
          updatedInput: answer.kind === 'ask' ? answer.input : undefined,
        });
      case 'input':
        // Without a decision, Claude Code still checks its own permissions.
        return specificOutput(event, { updatedInput: answer.input });
      case 'output':
        return specificOutput(event, { updatedToolOutput: answer.output });
    }
  },
};
