import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { button, describeInChromium, openConsole, see, viewerOf } from '../support/browser.ts';
import { githubToken } from '../support/credentials.ts';
import { CLI } from '../support/docket.ts';
import { afterReading, gatewayTo } from '../support/gateway.ts';
import { commit, HOUR, note, remember } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { writeFiles } from '../support/scratch.ts';

const short = (id) => id.slice(0, 8);

describeInChromium('what the console reports', () => {
  it('is accurate for gateway calls, memory items and packets', async () => {
    const lines = Array.from({ length: 30 }, (_, at) => `export const step${at} = ${at};\n`).join('');
    const { page, owner, agent, project, sameStore } = await openConsole({ files: { 'steps.ts': lines } });
    const reply = { text: 'Cleaning up', calls: [['Bash', { command: 'rm -rf /' }]], finish: 'length' };
    const { post, settle } = await gatewayTo([reply], { ...sameStore, config: { gateway: { observe: true } } });
    const request = afterReading('.env', 'A=1');
    request.messages[0].content = `Move the harbour\u202e port, with ${githubToken()}`;
    const packetId = (await post('/v1/chat/completions', request)).headers.get('docket-packet');
    await settle();
    const [session] = (await owner.sessions.list()).items;
    const [{ fingerprint }] = (await owner.context.get(packetId)).receipt.wouldMask;
    const item = await remember(owner, 'Oolong is on sale', {
      key: 'tea-sale',
      expiresAt: new Date(Date.now() - HOUR),
    });
    await remember(owner, 'Oolong may be green', { confidence: 0.1 });
    const undone = await commit(owner, note('A mistake'));
    await owner.memory.rollback(undone.id);
    const build = (range) =>
      owner.context.build({
        summary: 'Explain',
        project,
        files: [`steps.ts:${range}`],
        maxItems: 1,
        memory: false,
      });
    const [whole, shorter] = [await build('1-30'), await build('1-10')];
    await page.reload();
    const view = viewerOf(page);

    await view('/', '1 more went out in observe mode');
    await view(`/impact?target=secret:${fingerprint}`, '1 secret went out in clear');
    for (const filter of ['query=HARBOUR+move', `query=${short(packetId)}`, `sessionId=${short(session.id)}`]) {
      await view('/packets?query=nowhere', 'No packet matches');
      await view(`/packets?${filter}`, '1 secret went out in clear');
      expect([await page.locator('.row').count(), await page.getByText('masked').count()]).toEqual([1, 0]);
    }
    await view('/packets?query=steps.ts', 'Only tasks were searched');
    await page.getByRole('link', { name: 'Search messages, items and files too' }).click();
    await see(page.getByText(short(shorter.id)));
    expect(await page.locator('.row-title').allInnerTexts()).toEqual(['Explain', 'Explain']);
    await view(`/packets/${packetId}?tab=calls`, 'rated block', 'cut off at the output limit');
    await view(`/sessions/${session.id}`, 'rated block', 'The reply was cut off');
    expect(await page.getByRole('heading', { level: 1 }).innerText()).toContain('U+202E');
    await view(
      `/sessions/${session.id}/timeline`,
      'Secret went out in clear',
      'Forbidden file went out',
      'passed on to the agent',
    );
    await view('/sessions?q=harbour', 'U+202E');
    await view(`/sessions?q=${short(session.id)}`, '4 messages');
    // The owner can search the conversation, but no packet recalls it, and erasing it removes it from the index.
    expect((await agent.context.build({ summary: 'Which harbour port?' })).text).not.toContain('Move the');
    expect(await agent.sessions.search('harbour')).toEqual([]);
    await owner.lineage.erase('session', session.id);
    expect(await owner.sessions.search('harbour')).toEqual([]);

    await view('/memory/items?q=oolong', 'expired, in no packet', 'low confidence, in no packet');
    await view(`/memory/items?q=${short(item)}`, 'Oolong is on sale');
    await view(`/memory/items/${item}`, 'tea-sale', 'because it has expired');
    await view(`/memory/commits?target=${short(undone.id)}`, 'rolled back');
    await view(`/memory/commits/${undone.id}`, 'rolled back', 'undone by');
    expect(await button(page, 'Roll back…').count()).toBe(0);
    await view(`/packets/${whole.id}/diff/${shorter.id}`, '0 added, 0 removed, 1 changed');
  });

  it('is accurate for denied, expired and interrupted runs', async () => {
    const { config: models, bodies } = await scriptedModel([{ hang: true }]);
    const config = { guard: { approvalMinutes: 1, rules: [{ op: 'file.write', level: 'confirm' }] } };
    const { page, owner, agent, project, home, database, clock } = await openConsole({ config });
    const view = viewerOf(page);
    const write = async (path) =>
      (await agent.tools.call('write_file', { path, content: 'x' }, { project }).catch((error) => error)).details;
    const denied = await write('a.txt');
    await owner.guard.deny(denied.approvalId);
    await view(`/activity/runs/${denied.runId}`, 'The owner denied', /^refused$/, /^denied$/);
    expect(await page.getByRole('main').innerText()).not.toMatch(/docket resume|^waiting$/m);
    const idsWith = async (status) => (await owner.history.list({ status })).items.map(({ id }) => id);
    expect([await idsWith('waiting'), await idsWith('refused')]).toEqual([[], [denied.runId]]);

    // The approval is requested a minute in the past, so that it expires while its page is open and nothing else
    // happens.
    clock.ahead = -60_000;
    const { approvalId } = await write('b.txt');
    await view(`/review/approvals/${approvalId}`, 'asks for approval');
    clock.ahead = 1000;
    await see(page.getByText('expired', { exact: true }));
    expect(await button(page, 'Approve').count()).toBe(0);

    writeFiles(home, { 'config.yaml': JSON.stringify(models) });
    const env = { DOCKET_HOME: home, DOCKET_DATABASE_URL: database };
    const asking = spawn(process.execPath, [CLI, 'ask', 'Will this end?', '--profile', 'ana'], { cwd: project, env });
    onTestFinished(() => asking.kill());
    await expect.poll(() => bodies.length, { timeout: 60_000 }).toBe(1);
    const [running] = await idsWith('running');
    asking.kill('SIGKILL');
    await once(asking, 'close');
    await view(`/activity/runs/${running}`, /^interrupted$/, 'Its process ended');
  });
});
