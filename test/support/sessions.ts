export const user = (content, fields = {}) => ({ role: 'user', content, ...fields });
export const assistant = (content, fields = {}) => ({ role: 'assistant', content, ...fields });

/** Builds the two messages of a tool call and its result. */
export const toolUse = (id, name, result) => [
  assistant('', { toolCalls: [{ id, name, arguments: '{}' }] }),
  { role: 'tool', toolCallId: id, content: result },
];

/** Creates a session with the messages, and returns its id. */
export async function converse({ sessions }, messages, options = {}) {
  const { id } = await sessions.create(options);
  await sessions.append(id, messages);
  return id;
}

export const bodiesIn = ({ parts }, section) =>
  parts.filter((part) => part.section === section).map(({ body }) => body);
