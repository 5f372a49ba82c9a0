import { isRecord } from '../../base/index.ts';
import type { MessageInput } from '../model.ts';
import {
  asFields,
  asList,
  asText,
  type Conversation,
  entriesOf,
  recordsIn,
  type TranscriptFields,
  timeOf,
} from './transcript.ts';

/** Reads the conversations.json of ChatGPT's data export, or one conversation of it. */
export function readChatGptExport(value: unknown): Conversation[] | undefined {
  const conversations = recordsIn(value).filter(({ mapping }) => isRecord(mapping));
  if (conversations.length === 0) return undefined;
  return conversations.map((conversation) => {
    const nodes = shownNodes(asFields(conversation.mapping), asText(conversation.current_node));
    const id =
      asText(conversation.conversation_id) ?? asText(conversation.id) ?? `${conversation.create_time} ${nodes[0]?.[0]}`;
    return {
      origin: { format: 'chatgpt', id },
      title: asText(conversation.title),
      entries: nodes.flatMap(([key, node]) =>
        entriesOf(key, messagesOf(asFields(node.message), conversation.create_time)),
      ),
    };
  });
}

/**
 * Returns the branch that ChatGPT displays, which ends at `current`. A conversation is a tree, with a branch for each
 * edit or retry.
 */
function shownNodes(mapping: TranscriptFields, current: string | undefined): [string, TranscriptFields][] {
  const nodes = new Map<string, TranscriptFields>();
  let key = current && isRecord(mapping[current]) ? current : Object.keys(mapping).at(-1);
  while (key !== undefined && !nodes.has(key)) {
    const node = asFields(mapping[key]);
    nodes.set(key, node);
    key = asText(node.parent);
  }
  return [...nodes].reverse();
}

function messagesOf(
  { id, author, content, create_time, recipient, metadata }: TranscriptFields,
  started: unknown,
): MessageInput[] {
  const { role, name } = asFields(author);
  const { content_type: type, parts, text, result, user_profile, user_instructions } = asFields(content);
  if (type === 'thoughts' || type === 'reasoning_recap') return [];
  const createdAt = timeOf(create_time ?? started);
  const words = asList(parts ?? text ?? result ?? [user_profile, user_instructions])
    .flatMap((part) => (isRecord(part) ? (asText(part.text) ?? placeholderOf(part)) : (asText(part) ?? [])))
    .join('\n\n');
  if (words === '') return [];
  if (role === 'tool') return [{ role, name: asText(name), content: words, createdAt }];
  const tool = role === 'assistant' && recipient !== 'all' ? asText(recipient) : undefined;
  if (tool)
    return [
      { role: 'assistant', content: '', toolCalls: [{ id: String(id), name: tool, arguments: words }], createdAt },
    ];
  const isHidden = asFields(metadata).is_visually_hidden_from_conversation || type === 'user_editable_context';
  return [
    { role: !isHidden && (role === 'user' || role === 'assistant') ? role : 'system', content: words, createdAt },
  ];
}

const placeholderOf = ({ content_type }: TranscriptFields): string =>
  `[${/image|audio|video/.exec(String(content_type))?.[0] ?? 'file'}]`;
