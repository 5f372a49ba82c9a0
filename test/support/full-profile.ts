import { recordRestrictedCall } from '../../src/interception/records/restricted-calls.ts';
import { docketMiddleware } from '../../src/surfaces/ai-sdk/middleware.ts';
import { password } from './credentials.ts';
import { loopback } from './loopback.ts';
import { commit, note, remember } from './memory.ts';
import { scriptedModel } from './model.ts';
import { folderWith } from './scratch.ts';
import { clientOf, serving } from './server.ts';
import { converse, toolUse, user } from './sessions.ts';

/** Starts a server whose profile "ana" has a row in every sealed table. Each of the profile's texts contains `word`. */
export async function fullProfile(on, word = 'walrus') {
  const model = await scriptedModel(() => `A ${word} reply`);
  const hook = await loopback((_, response) => response.writeHead(503).end());
  const webhook = { url: hook.url, secret: `whsec_${Buffer.alloc(32, 1).toString('base64')}` };
  const world = await serving({ on, config: { ...model.config, webhook } });
  const { owner, agent, core, url, keyFor } = world;

  const { id } = await owner.sessions.create({ title: `A ${word} title` });
  await owner.sessions.append(id, [user(`A ${word} message`), user(`A ${word} slip`)], { idempotencyKey: word });
  await agent.sessions.append(id, toolUse('call', 'fetch', `A ${word} page`));
  await owner.sessions.export(id);
  await owner.lineage.erase('message', `${id}:2`);
  await owner.sessions.export(await converse(owner, [user(`A ${word} talk`)]));
  await remember(owner, `A ${word} fact`, { derivedFrom: [`${id}:1`], key: word, tags: [word] });
  await commit(owner, note(`A ${word} habit`), note(`A ${word} plan`));
  await owner.context.build({ summary: `What is my ${word} like?` });
  await commit(agent, note(`A ${word} claim`));
  await owner.memory.stage((await owner.memory.begin()).id, [note(`A ${word} draft`)]);
  await owner.documents.sync({ path: folderWith({ [`${word}.md`]: `# A ${word} heading\nA ${word} passage` }) });
  await owner.runner.ask(`A ${word} question`);
  await owner.holds.place({ reason: `A ${word} case` });
  await owner.guard.setPassphrase(password());
  await owner.guard.grant({ scope: 'op:remote' });
  await agent.guard.authorize({ kind: 'shell', command: `frobnicate ${word}` }).catch(() => {});
  await recordRestrictedCall(core.ledger, 'ana', 'call');

  const key = await keyFor('owner');
  await clientOf(url, key, { 'user-agent': `${word} browser` })('POST /v1/sessions', {});
  const generate = async () => ({
    content: [{ type: 'text', text: `A ${word} answer` }],
    usage: { inputTokens: {}, outputTokens: {} },
  });
  await docketMiddleware(agent).wrapGenerate({
    model: { provider: 'scripted', modelId: 'scripted', doGenerate: generate },
    params: { prompt: [user([{ type: 'text', text: `A ${word} request` }])] },
  });
  const { headers } = await clientOf(url)('POST /v1/sign-in', { key });
  const cookie = headers.get('set-cookie').split(';')[0];
  await clientOf(url)('DELETE /v1/sign-in', undefined, { origin: url, cookie });
  await Promise.all([core.outbox.settled(), owner.jobs.run('audit')]);
  return world;
}
