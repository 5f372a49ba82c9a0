import { expect, it } from 'vitest';
import * as z from 'zod';
import { extractCode, extractJson } from './replies.ts';

it.each([
  ['Sure! Here it is:\n```python\nprint(1)\n```\nHope that helps.', 'python', 'print(1)'],
  ['Run\n```sh\nls\n```\nwith\n~~~TS\nconst a = 1;\n~~~', 'ts', 'const a = 1;'],
  ['````md\n```js\na\n```\n````', 'md', '```js\na\n```'],
  ['1. Do this:\n   ```go\n   if a {\n     b()\n   }\n   ```', 'go', 'if a {\n  b()\n}'],
  ['```js\nnever closed', 'js', 'never closed'],
  ['print(1)', '', 'print(1)'],
])('finds the code in %j', (text, language, code) => {
  expect(extractCode(text)).toEqual({ language, code });
});

it('finds the matching JSON among other text, or explains why there is none', () => {
  const read = (text, truncated = false) => extractJson({ text, truncated }, z.object({ a: z.string() }), 'verdict');
  expect(read('<think>{"a": "no"}</think>Use {braces} or {"b": 1}:\n```json\n{"a": "} \\" {"}\n```')).toEqual({
    a: '} " {',
  });
  expect(() => read('No.')).toThrow('holds no JSON');
  expect(() => read('{"a": 1}')).toThrow('a: expected string');
  expect(() => read('{"a": "x"}', true)).toThrow('cut off');
});
