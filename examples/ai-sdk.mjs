// Adds memory, redaction, a token budget and the ledger to an AI SDK application:
//   node examples/ai-sdk.mjs http://127.0.0.1:11434/v1 qwen3
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, wrapLanguageModel } from 'ai';
import { openDocket } from 'docket-context';
import { docketMiddleware, docketTools } from 'docket-context/ai-sdk';
import { home } from './scratch-home.mjs';

const [baseURL, modelId] = process.argv.slice(2);
const docket = await openDocket({ home });
await docket
  .as({ profile: 'ana', role: 'owner' })
  .memory.commit({ edits: [{ op: 'insert', content: 'The team ships on Tuesdays' }] });

const agent = docket.as({ profile: 'ana', role: 'agent' });
const model = wrapLanguageModel({
  model: createOpenAICompatible({ name: 'local', baseURL })(modelId),
  middleware: docketMiddleware(agent, { maxTokens: 8000 }),
});
const { text } = await generateText({
  model,
  prompt: 'When does the team ship?',
  tools: docketTools(agent),
  stopWhen: stepCountIs(5),
});

console.log(text);
await docket.close();
