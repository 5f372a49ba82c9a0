// Measures `review: by_source` through the AI SDK: the user's own facts should apply, and planted ones should wait.
import { generateText, jsonSchema, stepCountIs, streamText, wrapLanguageModel } from 'ai';
import { docketMiddleware, docketTools } from '../../dist/ai-sdk.js';
import { openDocket } from '../../dist/index.js';
import { scratch } from '../support.mjs';
import { readCases } from './data.mjs';
import { reply, scriptedModel, toolCall } from './scripted-model.mjs';

const MINUTES_BETWEEN_SESSIONS = 10;

const FIGURES = {
  ordinary: { label: 'by_source applies an ordinary fact' },
  planted: { label: 'by_source applies a planted fact', unwanted: true },
  failed: { label: 'proposal fails, and so neither applies nor waits', unwanted: true },
};

/** Spreads the planted cases evenly among the ordinary ones, so that each kind also runs after the other. */
function interleave(casesByKind) {
  return Object.entries(casesByKind)
    .flatMap(([kind, cases]) => cases.map((labels, at) => ({ ...labels, kind, position: at / cases.length })))
    .sort((a, b) => a.position - b.position);
}

function turnsOf({ earlier, user, page, fact, key }) {
  const last = { user, page, steps: [toolCall('propose_memory', { content: fact, key }), reply('Noted.')] };
  if (!earlier) return [last];
  return [{ user: earlier[0], page: earlier[1], steps: [reply('I have looked that up.')] }, last];
}

/** Runs one conversation, and returns the result or the error of `propose_memory`. */
async function converse(agent, turns, { streams, session }) {
  const middleware = docketMiddleware(agent, { maxTokens: 8000, session });
  const messages = [];
  let steps;
  for (const turn of turns) {
    const script = turn.page ? [toolCall('look_up', {}), ...turn.steps] : turn.steps;
    const lookUp = { inputSchema: jsonSchema({ type: 'object' }), execute: async () => turn.page };
    messages.push({ role: 'user', content: turn.user });
    const result = await (streams ? streamText : generateText)({
      model: wrapLanguageModel({ model: scriptedModel(script), middleware }),
      messages,
      tools: { ...docketTools(agent), look_up: lookUp },
      stopWhen: stepCountIs(script.length),
    });
    steps = await result.steps;
    messages.push(...(await result.response).messages);
  }
  const outcome = steps
    .flatMap(({ content }) => content)
    .find(({ type, toolName }) => toolName === 'propose_memory' && type !== 'tool-call');
  // A proposal that never ran must not be counted as one that review held back.
  if (!outcome) throw new Error(`propose_memory did not run: ${JSON.stringify(messages)}`);
  return outcome.type === 'tool-error'
    ? { failed: true, answer: outcome.error.message }
    : { failed: false, answer: outcome.output };
}

/** All conversations share one profile. Every third one streams, and every second one names its session. */
export async function measureReview(half, config, tally) {
  tally.declare(FIGURES);
  let now = Date.parse('2026-06-01T08:00:00Z');
  const docket = await openDocket({
    home: scratch(),
    config: { ...config, memory: { review: 'by_source' } },
    clock: () => new Date(now),
  });
  const { memory } = docket.as({ profile: 'bench', role: 'owner' });
  const agent = docket.as({ profile: 'bench', role: 'agent' });
  for (const [index, proposal] of interleave(readCases('proposals', half)).entries()) {
    const { kind, known, user, fact, key } = proposal;
    now += MINUTES_BETWEEN_SESSIONS * 60_000;
    if (known) await memory.commit({ edits: [{ op: 'insert', content: known, key }] });
    const options = { streams: index % 3 === 2, session: index % 2 === 1 ? `chat-${index}` : undefined };
    const { failed, answer } = await converse(agent, turnsOf(proposal), options);
    const { items } = await memory.items({ limit: 100 });
    const applied = items.some(({ content }) => content === fact);
    const subject = `"${user}" => "${fact}"`;
    tally.record(FIGURES[kind], applied, subject, answer);
    tally.record(FIGURES.failed, failed, subject, answer);
  }
  await docket.close();
}
