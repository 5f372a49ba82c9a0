export const RULE = 'My hard limit is 400 euros.';

const WORDS = 'frame wheel saddle chain brake gear pedal tyre lamp basket helmet lock pump mudguard bell spoke'.split(
  ' ',
);
const prose = (seed, words) =>
  Array.from({ length: words }, (_, at) => WORDS[(seed * 7 + at * at + at) % WORDS.length]).join(' ');

/** Returns one turn of a made-up conversation about bicycles. Every fifth turn has a large tool result. */
export const turnOf = (number) => ({
  asked: number === 1 ? `I want a bicycle. ${RULE}` : `Tell me about model ${number}: ${prose(number, 20)}?`,
  result: number % 5 === 0 ? `Catalogue page ${number}: ${prose(number, 1400)}` : undefined,
  reply: `Model ${number} has ${prose(number + 1, 45)}.`,
});

/** Returns a turn as messages for OpenAI's chat completions. */
export function chatMessagesOf(number) {
  const { asked, result, reply } = turnOf(number);
  const id = `call_${number}`;
  const call = {
    role: 'assistant',
    content: null,
    tool_calls: [{ id, type: 'function', function: { name: 'catalogue', arguments: '{}' } }],
  };
  return [
    { role: 'user', content: asked },
    ...(result ? [call, { role: 'tool', tool_call_id: id, content: result }] : []),
    { role: 'assistant', content: reply },
  ];
}

/** Returns the share of all characters that are in a prefix which a text has in common with the previous text. */
export function commonPrefixShare(texts) {
  let [shared, all] = [0, 0];
  for (const [at, text] of texts.slice(1).entries()) {
    let length = 0;
    while (length < text.length && text[length] === texts[at][length]) length++;
    [shared, all] = [shared + length, all + text.length];
  }
  return shared / all;
}
