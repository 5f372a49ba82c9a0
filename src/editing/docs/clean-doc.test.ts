import { expect, test } from 'vitest';
import { cleanDoc } from './clean-doc.ts';

const clean = (reply, language = 'python') => cleanDoc(reply, { name: 'Client.send', language });
const DOC = 'Sends the request.';

test.each([
  DOC,
  `"${DOC}"`,
  `Sure! Here is the docstring:\n\n${DOC}\n\nLet me know if you need more.`,
  `**Docstring:** ${DOC}`,
  `<think>Hm.</think>\r\n${DOC}\r\n`,
  `The doc that you asked for:\n\`\`\`text\n${DOC}\n\`\`\`\nIt is short.`,
  `\`\`\`python\n"""${DOC}"""\n\`\`\``,
  `'''\n    ${DOC}\n    '''`,
  `/**\n * ${DOC}\n */`,
  `/// ${DOC}`,
  ` * ${DOC}\n */`,
  `# ${DOC}`,
  `Certainly.\n\`\`\`python\n@retry\ndef send(\n  self,\n) -> None:\n    """${DOC}"""\n    return 1\n\`\`\`\nI added it.`,
  `/** A client. */\nclass Client {\n  /** ${DOC} */\n  @retry\n  async send(a: A) {\n    // Inner.\n  }\n}`,
  `package a\n\n// ${DOC}\nfunc (c *Client) send() {\n\t// Inner.\n}`,
  `${DOC}\n\ndef send(self):\n    pass`,
  `${DOC}\n\nExample:\n\`\`\`\nsend()\n\`\`\``,
])('finds the doc in %j', (reply) => {
  expect(clean(reply)).toBe(DOC);
});

test.each([
  ['python', 'Send it.\n\nArgs:\n    request: What to send.\n\nReturns:\n    The response (never None).'],
  ['ts', 'Sends it.\n@param request - What to send\n@returns The response, as {@link Response}'],
  ['rust', 'Sends it.\n\n# Errors\n\nFails if the peer has gone.'],
  ['go', 'send writes the request, and returns an error if it cannot.'],
  ['ts', 'Description of a request, for I/O.'],
  ['java', '发送请求。'],
])('keeps a good %s doc as it is: %j', (language, doc) => {
  expect(clean(doc, language)).toBe(doc);
});

test.each([
  ['empty', ' \n'],
  ['empty', 'Sure! Here is the docstring:\n```\n```'],
  ['says nothing', 'TODO'],
  ['says nothing', '"""Your docstring here."""'],
  ['only code', '```python\ndef send(self):\n    return self.post()\n```'],
  ['only code', 'send(a) {\n  // Posts the request.\n  post(a);\n}'],
  ['only code', 'def other():\n    """Does another thing."""\n    pass\ndef send():\n    pass'],
  ['only code', 'def other():\n    """Does another thing."""'],
  ['cut off', '"""Sends the'],
  ['refusal', "I'm sorry, but I can't help with that."],
  ['refusal', 'Please provide the function.'],
  ['echoes', '# Code\n\n## src/client.py lines 1-9'],
  ['echoes', '# Task'],
  ['echoes', '# Code\n\n## client.py\n```python\ndef send():\n    pass\n```'],
  ['echoes', 'Write a docstring for Client.send.'],
  ['repeats', 'It sends the request. '.repeat(3)],
  ['repeats', `Sends ${'the '.repeat(12)}`],
  ['repeats', `Sends it${'!'.repeat(30)}`],
  ['too long', Array.from({ length: 900 }, (_, n) => `word${n}`).join(' ')],
  ['control', 'Sends \u202e it.'],
  ['control', 'Sends \x1b[0m it.'],
  ['placeholder', 'Sends [REDACTED:password] along.'],
  ['@ts-ignore', 'Sends it. @ts-ignore'],
  ['eslint-disable', '/* eslint-disable no-eval */'],
  ['go:', '// Sends it.\n//go:linkname send other.send'],
  ['@deprecated', 'Sends it.\n@deprecated'],
  ['__PURE__', 'Sends it. #__PURE__'],
  ['>>>', 'Sends it.\n\n>>> send()'],
  ['```', '/// Sends it.\n/// ```\n/// send();\n/// ```', 'rust'],
  ['doc test', 'Sends it.\n```\nassert!(true);\n```', 'rust'],
  ['@type', 'Sends it.\n@type {any}', 'js'],
])('refuses as "%s": %j', (why, reply, language = 'python') => {
  expect(() => clean(reply, language)).toThrow(
    expect.objectContaining({ code: 'model_error', message: expect.stringContaining(why) }),
  );
});
