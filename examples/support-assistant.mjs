// A support assistant that answers from policies, compacts long conversations, and learns about the customer:
//   node examples/support-assistant.mjs http://127.0.0.1:11434/v1 qwen3
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, wrapLanguageModel } from 'ai';
import { openDocket } from 'docket-context';
import { docketMiddleware, docketTools } from 'docket-context/ai-sdk';
import { home } from './scratch-home.mjs';

const [baseUrl, modelId] = process.argv.slice(2);
const docket = await openDocket({
  home,
  config: {
    models: { local: { api: 'openai', baseUrl, model: modelId } },
    // The summarizer learns facts, and adds notes to the digest of a long conversation.
    roles: { summarizer: 'local' },
    // Each customer has a profile of their own, which inherits the shop's documents.
    memory: { review: 'by_source', inherit: { 'customer-*': 'shop' } },
  },
});
const provider = createOpenAICompatible({ name: 'local', baseURL: baseUrl });
const agent = docket.as({ profile: 'customer-1', role: 'agent' });

/** Sends the whole history on each turn. Docket adds the passages and facts that fit, and folds the old turns. */
async function talk(session, questions) {
  const middleware = docketMiddleware(agent, { session, maxTokens: 4000, compact: true });
  const model = wrapLanguageModel({ model: provider(modelId), middleware });
  const system = "You are a bicycle shop's assistant. Answer from its documents, and name the one that you used.";
  const messages = [];
  for (const content of questions) {
    messages.push({ role: 'user', content });
    const result = await generateText({ model, system, messages, tools: docketTools(agent), stopWhen: stepCountIs(5) });
    messages.push(...result.response.messages);
    const { receipt } = await agent.context.get(result.providerMetadata.docket.packetId);
    console.log(`you: ${content}\nbot: ${result.text}`);
    if (receipt.folded?.turns) console.log(`     (folded up to turn ${receipt.folded.turns})`);
  }
  // A weak model may invent facts. Docket refuses them, and the session can be learned later.
  const { status } = await agent.memory.learn(session).catch(({ message }) => ({ status: message }));
  console.log(`     (learning: ${status})`);
}

try {
  // documents.sync({ path: 'policies' }) would add a whole folder, with its PDF and DOCX files.
  const { documents } = docket.as({ profile: 'shop', role: 'owner' });
  const returns =
    '# Returns\nYou can return a bicycle within 30 days.\n# Shipping\nShipping to Portugal costs 25 euros.';
  await documents.add({ name: 'policies.md', content: returns, trusted: true });

  const parts = 'frame fork saddle chain brakes gears pedals tyres lamp basket helmet lock'.split(' ');
  await talk('monday', [
    'I live in Portugal. I want a bicycle, and my hard limit is 400 euros.',
    ...parts.map((part) => `Explain in about 200 words how to choose the ${part}.`),
    'What can I spend, and how long do I have to return the bicycle?',
  ]);
  await talk('friday', ['What does shipping cost to where I live?']);
} finally {
  await docket.close();
}
