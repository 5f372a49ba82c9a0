const HOOK_FLAGS = ['--home', '--profile', '--project'];

/**
 * Parses the command line that `docket setup` writes for a hook. Returns undefined for any other, which needs the full
 * parser.
 */
export function hookArguments([command, agent, ...rest]: readonly string[]) {
  const flags = rest.flatMap((flag, at) => (at % 2 === 0 ? [{ flag, value: rest[at + 1] }] : []));
  if (command !== 'hook' || !agent || agent.startsWith('-')) return undefined;
  if (!flags.every(({ flag, value }) => HOOK_FLAGS.includes(flag) && value)) return undefined;
  return { agent, options: Object.fromEntries(flags.map(({ flag, value }) => [flag.slice(2), value])) };
}
