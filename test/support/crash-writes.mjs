// Every kind of write that the crash tests interrupt. `write` returns what the caller was told, and `isStored` later
// checks that the store has it.
import { verifyPack } from '../../dist/index.js';

const three = (tag) => ['one', 'two', 'three'].map((word) => `${tag} ${word}`);
const inserts = (tag) => three(tag).map((content) => ({ op: 'insert', content }));

const stateOf = (read) =>
  read.then(
    () => 'there',
    ({ code }) => code,
  );

async function newSession({ sessions }, tag) {
  const { id } = await sessions.create();
  await sessions.append(
    id,
    three(tag).map((content) => ({ role: 'user', content })),
  );
  return id;
}

export const WRITES = {
  commit: {
    write: async ({ owner }, tag) => (await owner.memory.commit({ edits: inserts(tag) })).id,
    isStored: async ({ owner }, id) => (await owner.memory.show(id)).status === 'committed',
  },
  append: {
    write: ({ owner }, tag) => newSession(owner, tag),
    isStored: async ({ owner }, id) => (await owner.sessions.get(id)).messages === 3,
  },
  packet: {
    write: async ({ owner }, tag) => (await owner.context.build({ summary: `Task ${tag.toUpperCase()}x` })).id,
    isStored: async ({ owner }, id) => (await stateOf(owner.context.get(id))) === 'there',
  },
  export: {
    write: async ({ owner }, tag) => (await owner.sessions.export(await newSession(owner, tag))).id,
    isStored: async ({ owner }, id) => (await verifyPack((await owner.packs.get(id)).document)).ok,
  },
  erasure: {
    async write({ owner }, tag) {
      const session = await newSession(owner, tag);
      const { id: pack } = await owner.sessions.export(session);
      await owner.lineage.erase('session', session);
      return { session, pack };
    },
    isStored: async ({ owner }, { session, pack }) =>
      (await stateOf(owner.sessions.get(session))) === 'erased' && (await stateOf(owner.packs.get(pack))) === 'erased',
  },
  review: {
    async write({ owner, agent }, tag) {
      const { id } = await agent.memory.begin();
      await agent.memory.stage(id, inserts(tag));
      return (await owner.memory.promote((await agent.memory.finish(id)).id)).id;
    },
    isStored: async ({ owner }, id) => (await owner.memory.show(id)).status === 'committed',
  },
  document: {
    write: async ({ owner }, tag) => (await owner.documents.add({ name: `${tag}.md`, content: `# Rule\n${tag}` })).id,
    isStored: async ({ owner }, id) => (await owner.documents.passages(id)).items.length === 1,
  },
  approval: {
    async write({ owner, agent }, tag) {
      const asked = agent.guard.authorize({ kind: 'shell', command: `frobnicate ${tag}` });
      return (await owner.guard.deny((await asked.catch((error) => error)).details.approvalId)).id;
    },
    isStored: async ({ owner }, id) => (await owner.guard.approval(id)).status === 'denied',
  },
  grant: {
    write: async ({ owner }) =>
      (await owner.guard.revokeGrant((await owner.guard.grant({ scope: 'op:remote' })).id)).id,
    isStored: async ({ owner }, id) =>
      (await owner.guard.grants({ limit: 1000 })).items.some((grant) => grant.id === id && grant.status === 'revoked'),
  },
  key: {
    write: async ({ owner }) => (await owner.keys.revoke((await owner.keys.create({ role: 'agent' })).id)).id,
    isStored: async ({ owner }, id) =>
      (await owner.keys.list({ limit: 1000 })).items.some((key) => key.id === id && key.status === 'revoked'),
  },
  'erasure of a profile': {
    async write({ ownerOf }, tag) {
      await ownerOf(tag).memory.commit({ edits: inserts(tag) });
      await ownerOf(tag).lineage.erase('profile', tag);
      return tag;
    },
    isStored: async ({ ownerOf }, profile) => (await ownerOf(profile).ledger.list()).items[0].type === 'profile.erased',
  },
};

export function clientsOf(docket) {
  const ownerOf = (profile) => docket.as({ profile, role: 'owner' });
  return { ownerOf, owner: ownerOf('writer'), agent: docket.as({ profile: 'writer', role: 'agent' }) };
}
