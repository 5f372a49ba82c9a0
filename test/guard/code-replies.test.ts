import { expect, it } from 'vitest';
import { setUp } from '../support/docket.ts';
import { failure } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';

const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;
const INSTALL = fenced('sh', 'npm install a-package-with-a-long-name');
const DOUBT = '{"confidence": 5, "conflict": 1}';

async function codeAfter(script, options) {
  const { owner } = await setUp({ config: (await scriptedModel(script)).config });
  return owner.runner.code('Call a', options);
}

it("prefers the code block in the requested language, or in the draft's, to a longer one", async () => {
  const reply = `${INSTALL}\nThen:\n${fenced('javascript', 'a();')}`;
  expect((await codeAfter([reply], { language: 'js', review: false })).code).toBe('a();');
  expect((await codeAfter([fenced('js', 'b();'), DOUBT, reply])).code).toMatch(/^\/\/ ESCALATED.*\na\(\);$/);
});

it('never returns prose as code', async () => {
  await expect(codeAfter(['I cannot help with that.'])).rejects.toMatchObject(failure('model_error', 'cannot help'));
  expect(await codeAfter([fenced('js', 'a();'), DOUBT, 'It is right as it is.'])).toMatchObject({
    code: '// ESCALATED by Docket: confidence 5/10\na();',
    notes: 'It is right as it is.',
  });
  expect((await codeAfter(['SELECT a FROM b;'], { review: false })).code).toBe('SELECT a FROM b;');
});
