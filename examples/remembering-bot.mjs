// A bot that remembers a preference from one session to the next. It needs a model that can call tools:
//   node examples/remembering-bot.mjs http://127.0.0.1:11434/v1 qwen3
import { openDocket } from 'docket-context';
import { home } from './scratch-home.mjs';

const [baseUrl, model] = process.argv.slice(2);
const docket = await openDocket({
  home,
  // What the user said is stored at once, and anything else waits for review. Each commit can be rolled back.
  config: { models: { bot: { api: 'openai', baseUrl, model } }, memory: { review: 'by_source' } },
});
const bot = docket.as({ profile: 'customer-1', role: 'agent', actor: 'bot' });

try {
  for (const message of ['I am vegetarian. Keep that in mind for every dinner.', 'What shall I cook for dinner?']) {
    // Each call starts a new session. With recall off, only memory carries over.
    const { text } = await bot.runner.chat(message, { recall: false });
    console.log(`you: ${message}\nbot: ${text}`);
  }
} finally {
  await docket.close();
}
