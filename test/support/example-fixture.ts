import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { openDocket } from '../../src/index.ts';
import { commit, note, remember } from './memory.ts';
import { systemOf } from './model.ts';
import { commitAll, git, writeFiles } from './scratch.ts';
import { user } from './sessions.ts';
import { asLog, claudeLines } from './transcripts.ts';

const fenced = (code) => `\`\`\`ts\n${code}\n\`\`\``;

const SKIP_EMPTY = '  if (!value) return undefined;';

/** The scripted model's replies, by the first words of each workflow's instructions. */
const REPLIES = {
  'Plan the task': JSON.stringify({ confidence: 1, steps: [{ description: 'List', tool: 'list_files', input: {} }] }),
  'Write the code': fenced("export const formatCookie = (pair: string[]) => pair.join('=');"),
  'Judge the draft': JSON.stringify({ confidence: 9, conflict: 1, reason: 'It is correct.' }),
  'Write one whole test file': fenced("import { it } from 'vitest';\nit('parses a cookie', () => {});"),
  'Make the change': `src/cookie.ts\n<<<<<<< SEARCH\n${SKIP_EMPTY}\n=======\n>>>>>>> REPLACE\n`,
  'List the lasting facts': JSON.stringify({
    facts: [{ quote: 'I moved to Lisbon', content: 'The user moved to Lisbon', key: 'home-city' }],
  }),
};

export const replyTo = (request) =>
  Object.entries(REPLIES).find(([start]) => systemOf(request).includes(start))?.[1] ??
  'Splits a cookie into its name and value.';

function createRepository(folder, files) {
  git(writeFiles(folder, files), 'init', '-q', '-b', 'main');
  return commitAll(folder);
}

/** Fills `root` with what the examples refer to: a project in `shop`, a store in `home`, and transcripts in `claude`. */
export async function createFixture(root, config) {
  const project = join(root, 'shop');
  const transcript = asLog([claudeLines({ cwd: project })('user', 'Why are empty cookies dropped?')]);
  createRepository(project, {
    'package.json': '{ "type": "module", "devDependencies": { "vitest": "*" } }',
    'src/cookie.ts': `export function parseCookie(text: string) {\n  const [name, value] = text.split('=');\n${SKIP_EMPTY}\n  return { name, value };\n}\n`,
    'policies/refunds.md': '# Refunds\nRefunds take 14 days.\n',
    'task.yaml': 'summary: How are cookies parsed?\nproject: .\n',
    'questions.yaml': 'questions: [{ question: How long do refunds take?, expect: { texts: [14 days] } }]\n',
    'transcript.jsonl': transcript,
  });
  writeFiles(root, {
    'home/config.yaml': JSON.stringify(config),
    [`claude/projects/${project.replace(/[^a-z\d]/gi, '-')}/session-1.jsonl`]: transcript,
  });

  const docket = await openDocket({ home: join(root, 'home') });
  const [owner, agent] = ['owner', 'agent'].map((role) => docket.as({ profile: 'ana', role }));
  const lostProject = createRepository(join(root, 'old-shop'), { 'README.md': 'The old shop' });
  await owner.sessions.create({ project: lostProject });
  rmSync(lostProject, { recursive: true });

  await owner.memory.init('Name: Ana');
  await remember(owner, 'The user lives in Porto');
  await commit(agent, note('The user prefers tea'));
  await owner.documents.sync({ path: join(project, 'policies') });
  await agent.guard.authorize({ kind: 'shell', command: 'frobnicate' }).catch(() => 'This leaves a pending approval.');
  const { id } = await owner.sessions.create({ project });
  await owner.sessions.append(id, [user('I am moving to Lisbon.')]);
  await owner.runner.ask('How are cookies parsed?', { project, sessionId: id });
  writeFiles(project, {
    'pack.json': JSON.stringify((await owner.sessions.export(id)).document),
    'erasures.json': JSON.stringify(await owner.lineage.erasures()),
  });
  await docket.close();
}
