import { join, resolve } from 'node:path';
import { tryReadLines } from '../../base/index.ts';
import type { CodingAgent, InstallTarget } from '../agent.ts';
import { optionalText, requiredText } from '../hooks/events.ts';
import { systemCommand } from '../install/command-line.ts';
import { instructionParts } from '../install/instructions.ts';
import { type JsonPath, valueAt } from '../install/json-edits.ts';
import { hooksPart, mcpServerPart } from '../install/json-parts.ts';
import { asReason, commandGroup, originOf, specificOutput, stopOf, toolCallOf } from './shared-protocol.ts';

const NAME = 'gemini';
const SHELL = 'run_shell_command';
/** Gemini CLI runs the tool even if a hook crashes. Only exit code 2, together with some output, stops it. */
const BLOCK = `echo "Docket's guard failed to run, so the call is denied. Tell the user to run docket setup gemini with --install or --uninstall."; exit 2`;

const folderOf = ({ scope, project, env, userHome }: InstallTarget): string =>
  join(scope === 'user' ? env.GEMINI_CLI_HOME || userHome : project, '.gemini');

/** Returns a setting from the target's scope, or else from the user's. A file that does not parse is ignored. */
function settingOf(target: InstallTarget, path: JsonPath): unknown {
  const read = (scope: InstallTarget['scope']) => {
    try {
      return valueAt(tryReadLines(join(folderOf({ ...target, scope }), 'settings.json')).join('\n'), path);
    } catch {
      return undefined;
    }
  };
  return read(target.scope) ?? read('user');
}

export const gemini: CodingAgent = {
  name: NAME,
  title: 'Gemini CLI',
  guardEvents: /^BeforeTool$/,
  variables: /\$[\w{]/,
  ownNotes: /^\.gemini\/tmp\/[^/]+\/([^/]+\/)?(plans|memory)\//,

  parts(target) {
    const folder = folderOf(target);
    const settings = join(folder, 'settings.json');
    const names = [settingOf(target, ['context', 'fileName']), 'GEMINI.md'].flat();
    const instructions = names
      .filter((name) => typeof name === 'string')
      .map((name) => join(target.scope === 'user' ? folder : target.project, name));
    const command = systemCommand(target.launch('hook', NAME));
    const handler = { name: 'docket', command, timeout: 30_000 };
    const usual = commandGroup(handler);
    const orBlock = process.platform === 'win32' ? `; if (-not $?) { ${BLOCK} }` : ` || { ${BLOCK}; }`;
    return [
      mcpServerPart(settings, 'mcpServers', { ...target.launch('mcp') }),
      hooksPart(settings, NAME, {
        SessionStart: usual,
        BeforeAgent: usual,
        BeforeTool: commandGroup({ ...handler, command: command + orBlock }),
        AfterTool: usual,
        AfterAgent: usual,
        SessionEnd: usual,
      }),
      ...instructionParts(NAME, [...new Set(instructions)], instructions[0] ?? ''),
    ];
  },

  obstacles: (target) =>
    settingOf({ ...target, scope: 'project' }, ['hooksConfig', 'enabled']) === false
      ? ["No hook runs while hooksConfig.enabled is false in Gemini CLI's settings."]
      : [],

  readEvent(event, env) {
    const origin = () => originOf(event, env.GEMINI_PROJECT_DIR);
    const toolEvent = () => {
      const [call, { folder, ...rest }] = [toolCallOf(event, SHELL), origin()];
      const inner = call.name === SHELL ? optionalText(call.input, 'dir_path') : undefined;
      return { ...rest, startFolder: rest.startFolder ?? folder, folder: resolve(folder, inner ?? '.'), call };
    };
    switch (event.hook_event_name) {
      case 'SessionStart':
        return { kind: 'start', ...origin() };
      case 'BeforeAgent': {
        // The first prompt includes the text that hooks added at the start of the session.
        const prompt = requiredText(event, 'prompt').replace(/<hook_context>.*?<\/hook_context>/gs, '');
        return { kind: 'prompt', ...origin(), prompt };
      }
      case 'BeforeTool':
        // Gemini CLI supports the decision `ask`, but without a terminal it then waits forever.
        return { kind: 'before-tool', ...toolEvent(), canAsk: false, canReplace: true };
      case 'AfterTool':
        return { kind: 'after-tool', ...toolEvent(), output: Object(event.tool_response).llmContent };
      case 'AfterAgent':
      case 'SessionEnd':
        return stopOf(event, origin());
    }
  },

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
        return { decision: 'deny', reason: answer.reason };
      case 'input':
        return specificOutput(event, { tool_input: answer.input });
      case 'output':
        return { decision: 'deny', reason: asReason(answer.output) };
    }
  },
};
