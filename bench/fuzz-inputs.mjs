// Inputs for the fuzzer: real ids, because random ones match nothing, and values that databases are known to reject.
export const PROFILE = 'fuzz';

const EDGE_CASES = [
  ...['last', 'mission', 'a\u0000b', '%', '\\', '__proto__', 'constructor', '2147483648', '99999999999999999999'],
  ...['0000-01-01', '9999-12-31T23:59:59-23:59', '2030-02-30', 'last:2147483648', 'project:', 'task:'],
];
const INTEGERS = [1, 2, 2 ** 31, Number.MAX_SAFE_INTEGER];

/** Fills the profile with records. Returns their ids, grouped by the prefix of the routes that accept them. */
export async function seed(docket) {
  const { context, memory, sessions, keys, guard } = docket.as({ profile: PROFILE, role: 'owner' });
  const agent = docket.as({ profile: PROFILE, role: 'agent' });
  const several = async (make) => {
    const ids = [];
    for (let number = 0; number < 6; number++) ids.push((await make(number)).id);
    return ids;
  };
  const fact = (content) => ({ edits: [{ op: 'insert', content, confidence: 0.9 }] });
  const commits = await several((number) => memory.commit(fact(`Release ${number} ships on Tuesday`)));
  const waiting = await several((number) => agent.memory.commit(fact(`Release ${number} is late`)));
  const packets = await several((number) => context.build({ summary: `When does release ${number} ship?` }));
  const sessionIds = await several(() => sessions.create({ title: 'Releases' }));
  const packs = await several(async (number) => {
    const usedSources = [{ type: 'packet', id: packets[number] }];
    await sessions.append(sessionIds[number], [{ role: 'assistant', content: 'On Tuesday.', usedSources }]);
    return sessions.export(sessionIds[number]);
  });
  // Each action is refused, which leaves a pending approval.
  await several((number) => agent.guard.authorize({ kind: 'tool', name: `send-${number}`, risk: 6 }).catch(() => ({})));
  const items = (await memory.items()).items.map(({ id }) => id);
  return {
    packets,
    sessions: sessionIds,
    'context-packs': packs,
    'memory/commits': [...commits, ...waiting],
    'memory/items': items,
    'memory/blame': [...items, 'mission'],
    'memory/blocks': ['mission', 'persona'],
    'memory/drafts': await several(() => memory.begin()),
    keys: await several(() => keys.create({ role: 'agent' })),
    approvals: (await guard.approvals()).items.map(({ id }) => id),
    jobs: ['compact', 'summarise', 'decay', 'audit'],
  };
}

export function schemathesisConfig(idsByPrefix) {
  const dictionary = (name, values) => `[dictionaries."${name}"]\nvalues = ${JSON.stringify(values)}`;
  const from = (name, probability) => `{ dictionary = "${name}", probability = ${probability} }`;
  return [
    dictionary('strings', [...EDGE_CASES, ...Object.values(idsByPrefix).flatMap((ids) => ids.slice(0, 2))]),
    dictionary('integers', INTEGERS),
    `[generation.dictionaries]\nstring = ${from('strings', 0.3)}\ninteger = ${from('integers', 0.3)}`,
    ...Object.entries(idsByPrefix).flatMap(([prefix, ids]) => [
      dictionary(prefix, ids),
      `[[operations]]\ninclude-path-regex = "^/v1/${prefix}/"`,
      ...['id', 'from', 'to', 'name', 'target', 'sessionId'].map(
        (name) => `parameters."path.${name}" = ${from(prefix, 0.7)}`,
      ),
    ]),
    `[[operations]]\ninclude-operation-id = "lineage.erase"\nparameters."body.id" = ${from('sessions', 0.7)}`,
    dictionary('chats', ['[{"role":"user","content":"Hello"}]']),
    `[[operations]]\ninclude-operation-id = "sessions.import"\nparameters."body.text" = ${from('chats', 0.5)}`,
  ].join('\n');
}
