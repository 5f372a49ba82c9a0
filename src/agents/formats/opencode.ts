// OpenCode runs no hook commands. It loads plugins, so Docket installs one that passes each event to `docket hook`.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DocketError } from '../../base/index.ts';
import type { CodingAgent, FilePart, Launch } from '../agent.ts';
import { optionalText, requiredText, requiredValue } from '../hooks/events.ts';
import { instructionParts } from '../install/instructions.ts';
import { mcpServerPart } from '../install/json-parts.ts';
import { originOf, toolCallOf } from './shared-protocol.ts';

const NAME = 'opencode';
const PLUGIN_HEAD = '// Written by `docket setup opencode --install`, which also replaces it.';

const pluginFor = ({ command, args }: Launch): string => `${PLUGIN_HEAD}
import { execFile } from 'node:child_process';

const [COMMAND, ...ARGS] = ${JSON.stringify([command, ...args])};
const UNINSTALL = 'Run "docket doctor", or delete the plugin docket.js.';

export const Docket = async ({ client, directory }) => {
  const digests = new Map();
  const shownInputs = new Map();
  const lastRecorded = new Map();
  let recording = Promise.resolve();

  const ask = (name, session, fields) =>
    new Promise((resolve, reject) => {
      const child = execFile(COMMAND, ARGS, { timeout: 30000, maxBuffer: 2 ** 28 }, (error, stdout) =>
        error ? reject(error) : resolve(stdout),
      );
      const event = { hook_event_name: name, session_id: session, cwd: directory, ...fields };
      child.stdin.on('error', () => {}).end(JSON.stringify(event));
    }).then(JSON.parse);

  // Only the guard may stop OpenCode. Any other failure is shown, and the session goes on.
  const tryAsking = async (...event) => {
    const answer = await ask(...event).catch((error) => ({ warning: \`Docket failed: \${error.message} \${UNINSTALL}\` }));
    if (answer.warning) client.tui.showToast({ body: { message: answer.warning, variant: 'warning' } }).catch(() => {});
    return answer;
  };

  async function record(id) {
    const { data: info } = await client.session.get({ path: { id } });
    let messages;
    for (let limit = 16; ; limit *= 4) {
      ({ data: messages } = await client.session.messages({ path: { id }, query: { limit } }));
      if (messages.length < limit || messages.some((message) => message.info.id === lastRecorded.get(id))) break;
    }
    const { warning } = await tryAsking('session.idle', info.parentID ?? id, { transcript: { info, messages } });
    if (!warning) lastRecorded.set(id, messages.at(-1)?.info.id);
  }

  return {
    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      if (!digests.has(sessionID)) digests.set(sessionID, tryAsking('session.start', sessionID));
      const { context } = await digests.get(sessionID);
      if (context) system.push(context);
    },
    'chat.message': async ({ sessionID }, { message, parts }) => {
      const prompt = parts.flatMap((part) => (part.type === 'text' && !part.synthetic ? [part.text] : [])).join('\\n');
      const { context: text } = await tryAsking('chat.message', sessionID, { prompt });
      const id = \`\${parts.at(-1)?.id}d\`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true });
    },
    'tool.execute.before': async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args };
      const { deny, input } = await ask('tool.execute.before', sessionID, call).catch((error) => ({
        deny: \`Docket's guard failed, so the call is denied: \${error.message} Tell the user. \${UNINSTALL}\`,
      }));
      if (deny) throw new Error(deny);
      shownInputs.set(callID, input && structuredClone(args));
      Object.assign(args, input);
    },
    'tool.execute.after': async ({ tool, sessionID, args }, result) => {
      // The result of an MCP tool has \`content\` in place of \`output\`.
      const key = 'output' in result ? 'output' : 'content';
      const call = { tool_name: tool, tool_input: args, tool_response: result[key] };
      result[key] = (await tryAsking('tool.execute.after', sessionID, call)).output ?? result[key];
    },
    // OpenCode keeps a call's restored input in its history, and would send the secret in it to the model.
    'experimental.chat.messages.transform': async (_, { messages }) => {
      const calls = messages.flatMap(({ parts }) => parts.filter((part) => part.type === 'tool'));
      const earlier = calls.filter(({ callID }) => !shownInputs.has(callID));
      if (earlier.length > 0) {
        const history = { tool_name: 'history', tool_input: {}, tool_response: earlier.map(({ state }) => state.input) };
        const { output, warning } = await tryAsking('tool.execute.after', earlier[0].sessionID, history);
        if (!warning) earlier.forEach(({ callID }, at) => shownInputs.set(callID, output?.[at]));
      }
      for (const call of calls) call.state = { ...call.state, input: shownInputs.get(call.callID) ?? call.state.input };
    },
    event: async ({ event: { type, properties } }) => {
      if (type === 'session.compacted') digests.delete(properties.sessionID);
      // A turn that could not be read is recorded with the next one.
      if (type === 'session.idle') recording = recording.then(() => record(properties.sessionID)).catch(() => {});
    },
    // "opencode run" ends without waiting for the handlers of events.
    dispose: () => recording,
  };
};
`;

const pluginPart = (path: string, launch: Launch): FilePart => ({
  path,
  purpose: 'hooks',
  add(text) {
    if (text === '' || text.startsWith(PLUGIN_HEAD)) return pluginFor(launch);
    throw new DocketError('conflict', 'it is a plugin that Docket did not write');
  },
  remove: (text) => (text.startsWith(PLUGIN_HEAD) ? '' : text),
});

export const opencode: CodingAgent = {
  name: NAME,
  title: 'OpenCode',
  guardEvents: /^tool\.execute\.before$/,
  variables: /\{(env|file):/,
  ownNotes: /^\.local\/share\/opencode\/plans\//,

  parts({ scope, project, userHome, env, launch }) {
    const top = scope === 'user' ? join(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'opencode') : project;
    const settings = join(top, existsSync(join(top, 'opencode.jsonc')) ? 'opencode.jsonc' : 'opencode.json');
    const instructions = join(top, 'AGENTS.md');
    const fallback = scope === 'user' ? join(userHome, '.claude/CLAUDE.md') : join(project, 'CLAUDE.md');
    const { command, args } = launch('mcp');
    return [
      mcpServerPart(settings, 'mcp', { type: 'local', command: [command, ...args] }),
      pluginPart(join(top, scope === 'user' ? '.' : '.opencode', 'plugins/docket.js'), launch('hook', NAME)),
      ...instructionParts(NAME, [instructions, fallback], instructions),
    ];
  },

  readEvent(event) {
    const origin = () => originOf(event, requiredText(event, 'cwd'));
    const toolEvent = () => {
      const [call, { folder, ...rest }] = [toolCallOf(event, 'bash'), origin()];
      return { ...rest, folder: resolve(folder, optionalText(call.input, 'workdir') ?? '.'), call };
    };
    switch (event.hook_event_name) {
      case 'session.start':
        return { kind: 'start', ...origin() };
      case 'chat.message':
        return { kind: 'prompt', ...origin(), prompt: requiredText(event, 'prompt') };
      case 'tool.execute.before':
        return { kind: 'before-tool', ...toolEvent(), canAsk: false, canReplace: true };
      case 'tool.execute.after':
        return { kind: 'after-tool', ...toolEvent(), output: event.tool_response };
      case 'session.idle':
        return { kind: 'stop', ...origin(), transcript: { messages: requiredValue(event, 'transcript') } };
    }
  },

  writeAnswer(answer) {
    switch (answer.kind) {
      case 'none':
        return {};
      case 'warning':
        return { warning: answer.text };
      case 'context':
        return { context: answer.text, warning: answer.warning };
      case 'deny':
      case 'ask':
        return { deny: answer.reason };
      case 'input':
        return { input: answer.input };
      case 'output':
        return { output: answer.output };
    }
  },
};
