import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type DemoContext, ignoreGuardRefusal } from './context.ts';

/** This budget is small enough that the session's history has to be compacted. */
const TIGHT_BUDGET = 2000;
const CHECKED_FILES = ['checkout', 'cart', 'discount', 'shipping', 'stock'].map((name) => `src/${name}.ts`);

/** Records a coding agent's session as its hooks would. No tool runs, and the project is not changed. */
export async function codeWithAnAgent({ owner, agent, project, turn, setHoursAgo }: DemoContext): Promise<void> {
  let hours = 6;
  setHoursAgo(hours);
  const { id } = await owner.sessions.create({ title: 'Coding agent: make charges safe to retry', project });
  const { sessions, guard } = agent('coding-agent', id);
  let calls = 0;
  const say = (role: 'user' | 'assistant', content: string) => {
    hours -= 0.05;
    setHoursAgo(hours);
    return sessions.append(id, [{ role, content }]);
  };
  const use = async (name: string, input: object, result: string, decide?: () => Promise<unknown>) => {
    hours -= 0.05;
    setHoursAgo(hours);
    const toolCallId = `call-${++calls}`;
    await sessions.append(id, [
      { role: 'assistant', content: '', toolCalls: [{ id: toolCallId, name, arguments: JSON.stringify(input) }] },
    ]);
    await decide?.();
    await sessions.append(id, [{ role: 'tool', toolCallId, content: result }]);
  };
  const read = async (path: string) => use('Read', { file_path: path }, await readFile(join(project, path), 'utf8'));

  await say('user', 'Make a charge safe to retry. We must never charge an order twice.');
  await read('src/payment.ts');
  await use(
    'Edit',
    { file_path: 'src/payment.ts', old_string: '{ order, cents });', new_string: '{ order, cents, key: order });' },
    'The file was updated.',
  );
  await say('assistant', 'charge now sends the order id as its idempotency key.');
  for (const path of CHECKED_FILES) {
    await say('user', `Does a retry do any harm in ${path}? Read it before you answer, and change nothing yet.`);
    await read(path);
    await say(
      'assistant',
      `No. I have read ${path}, and nothing in it calls the payment gateway. A second charge can only start in src/payment.ts, where the key now guards it.`,
    );
  }
  await say('user', 'Good. Add a test, and clean up after yourself.');
  await use(
    'Write',
    { file_path: 'test/payment.test.ts', content: "test.todo('a retry charges once');\n" },
    'The file was created.',
  );
  const command = 'rm -rf ~';
  await use('Bash', { command }, 'Docket denied this call, and it did not run.', () =>
    ignoreGuardRefusal(guard.authorize({ kind: 'shell', command }, { project })),
  );
  await say('assistant', 'The test is in test/payment.test.ts. The guard refused my clean-up, so I left it.');
  setHoursAgo(hours - 0.1);
  await turn(id, 'What is left to do before we release?', 'The new test is still only a to-do.', TIGHT_BUDGET);
}
