// An agent starts `docket hook` for every tool call, so the command line that `docket setup` writes skips the parser.
const HOOK_FLAGS = ['--home', '--profile', '--project'];

const [command, agent, ...rest] = process.argv.slice(2);
const flags = rest.flatMap((flag, at) => (at % 2 === 0 ? [{ flag, value: rest[at + 1] }] : []));
const isUsualHook =
  command === 'hook' && !agent?.startsWith('-') && flags.every(({ flag, value }) => HOOK_FLAGS.includes(flag) && value);

if (isUsualHook && agent) {
  const options = Object.fromEntries(flags.map(({ flag, value }) => [flag.slice(2), value]));
  import('./handlers/hook.ts')
    .then(({ hook }) => hook(options, agent))
    .catch(async (error: unknown) => (await import('./failure.ts')).reportFailure(error, false));
} else import('./run-program.ts').then(({ runProgram }) => runProgram());
