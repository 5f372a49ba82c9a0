// An agent runs `docket hook` for every tool call, so hooks have their own small bundle. This is its entry point.
import { hookArguments } from './hook-arguments.ts';

const { agent = '', options = {} } = hookArguments(process.argv.slice(2)) ?? {};

// The imports are dynamic, because a static one would put shared code into this file, and the chunks would then load
// each other in a cycle.
import('./handlers/hook.ts')
  .then(({ hook }) => hook(options, agent))
  .catch(async (error: unknown) => (await import('./failure.ts')).reportFailure(error, false));
