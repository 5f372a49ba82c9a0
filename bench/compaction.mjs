// Measures, in a long conversation, how much of each request repeats the previous one, and whether turns get slower.

import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { docketMiddleware } from '../dist/ai-sdk.js';
import { openDocket } from '../dist/index.js';
import { chatMessagesOf, commonPrefixShare, RULE, turnOf } from '../test/support/long-conversation.mjs';
import { CLI } from './processes.mjs';
import { startServer } from './servers.mjs';
import { median, scratch, usage } from './support.mjs';

const BUDGET = 16_000;
const TIMED_TURNS = 30;
const SYSTEM = { role: 'system', content: 'You sell bicycles.' };

const MS_PER_TICK = 10;

function ownCpu() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Returns the CPU time of another process in milliseconds. Only Linux exposes it in a file. */
function cpuOf(pid) {
  if (process.platform !== 'linux') return Number.NaN;
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

async function startModel(replyTo) {
  const server = createServer(async (request, response) => {
    const content = replyTo(Buffer.concat(await request.toArray()).toString());
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({ choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }] }),
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

/** Starts a scripted summarizer. Its notes are the latest replies that it receives, so they change with every fold. */
async function summarizerConfig() {
  const server = await startModel((body) =>
    JSON.stringify({ notes: body.match(/Model \d+ has(?: \w+){12}/g).slice(-20) }),
  );
  const baseUrl = `http://127.0.0.1:${server.unref().address().port}/v1`;
  return { models: { scripted: { api: 'openai', baseUrl, model: 'scripted' } }, roles: { summarizer: 'scripted' } };
}

/**
 * The ways to use Docket. Each returns `ask`, which sends a turn and returns what the model would receive, and `add`,
 * which appends the finished turn to the history.
 */
const ENTRY_POINTS = {
  async packets(home) {
    const docket = await openDocket({ home, config: { durability: 'normal' } });
    const { sessions, context } = docket.as({ profile: 'bench', role: 'owner' });
    const { id } = await sessions.create({});
    return {
      ask: async (number) =>
        (await context.build({ summary: turnOf(number).asked, sessionId: id, maxTokens: BUDGET })).text,
      add: (number) =>
        sessions.append(
          id,
          chatMessagesOf(number).map(({ role, content, tool_calls, tool_call_id }) => ({
            role,
            content: content ?? '',
            toolCalls: tool_calls?.map((call) => ({ id: call.id, ...call.function })),
            toolCallId: tool_call_id,
          })),
        ),
      close: () => docket.close(),
    };
  },

  async middleware(home) {
    const docket = await openDocket({ home, config: { durability: 'normal' } });
    const agent = docket.as({ profile: 'bench', role: 'agent' });
    const history = [SYSTEM];
    const promptOf = (number) =>
      chatMessagesOf(number).map(({ role, content, tool_calls, tool_call_id }) => {
        const call = { toolCallId: tool_call_id ?? tool_calls?.[0].id, toolName: 'catalogue' };
        if (tool_calls) return { role, content: [{ type: 'tool-call', ...call, input: {} }] };
        const result = { type: 'tool-result', ...call, output: { type: 'text', value: content } };
        return { role, content: [tool_call_id ? result : { type: 'text', text: content }] };
      });
    return {
      async ask(number) {
        let sent;
        const doGenerate = async ({ prompt }) => {
          sent = JSON.stringify(prompt);
          return { content: [{ type: 'text', text: turnOf(number).reply }], finishReason: { unified: 'stop' } };
        };
        const params = { prompt: [...history, ...promptOf(number).slice(0, -1)] };
        // A server makes a middleware for each request.
        const middleware = docketMiddleware(agent, { maxTokens: BUDGET, compact: true });
        await middleware.wrapGenerate({ params, model: { provider: 'bench', modelId: 'bench', doGenerate } });
        return sent;
      },
      add: (number) => history.push(...promptOf(number)),
      close: () => docket.close(),
    };
  },

  async gateway(home) {
    let [sent, content] = ['', ''];
    const upstream = await startModel((body) => {
      sent = body;
      return content;
    });
    const flags = ['--compact', '--memory', '--max-tokens', String(BUDGET), '--port', '0', '--home', home];
    const { url, pid, stop } = await startServer([
      CLI,
      'gateway',
      '--upstream',
      `http://127.0.0.1:${upstream.address().port}`,
      ...flags,
    ]);
    const history = [SYSTEM];
    return {
      async ask(number) {
        content = turnOf(number).reply;
        const body = JSON.stringify({ model: 'bench', messages: [...history, ...chatMessagesOf(number).slice(0, -1)] });
        const response = await fetch(`${url}/v1/chat/completions`, { method: 'POST', body });
        const answer = await response.text();
        if (!response.ok) throw new Error(`Turn ${number} was refused: ${answer}`);
        return sent;
      },
      add: (number) => history.push(...chatMessagesOf(number)),
      cpu: () => cpuOf(pid),
      close: () => stop().then(() => upstream.close()),
    };
  },
};

/** Sends the first 300 turns and the last few. The turns in between are only added to the history, to save time. */
export async function run(args) {
  const options = { turns: { type: 'string', default: '3000' }, summarizer: { type: 'boolean' } };
  const { turns, summarizer } = parseArgs({ args, options }).values;
  if (!(Number(turns) >= 300)) usage('compaction [--turns AT_LEAST_300] [--summarizer]');
  const config = summarizer ? await summarizerConfig() : {};
  for (const [name, open] of Object.entries(ENTRY_POINTS)) {
    const home = scratch();
    writeFileSync(join(home, 'config.yaml'), JSON.stringify(config));
    const entryPoint = await open(home);
    const [texts, times, cpuTimes] = [[], [], []];
    const { cpu = ownCpu } = entryPoint;
    for (let number = 1; number <= Number(turns); number++) {
      if (number <= 300 || number > Number(turns) - 2 * TIMED_TURNS) {
        const [startedAt, cpuBefore] = [performance.now(), cpu()];
        texts.push(await entryPoint.ask(number));
        times.push(performance.now() - startedAt);
        cpuTimes.push(cpu() - cpuBefore);
      }
      await entryPoint.add(number);
    }
    await entryPoint.close();
    const growthOf = (all) => {
      const [early, late] = [all.slice(300 - TIMED_TURNS, 300), all.slice(-TIMED_TURNS)].map(median);
      return `${early.toFixed(0)} ms at 300 and ${late.toFixed(0)} ms at ${turns} (${(late / early).toFixed(2)})`;
    };
    console.log(
      `${name}: ${(100 * commonPrefixShare(texts.slice(0, 300))).toFixed(1)}% shared; the first rule is ${texts.at(-1).includes(RULE) ? 'there' : 'missing'}; a turn takes ${growthOf(times)}; CPU ${growthOf(cpuTimes)}`,
    );
  }
}
