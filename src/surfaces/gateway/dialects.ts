import { type DocketError, isRecord } from '../../base/index.ts';

export type Path = (string | number)[];

/** Something that a reply, or one event of it, says. A lane is one text or call that arrives in pieces. */
export type Spot =
  | { kind: 'text' | 'arguments'; lane: string; path: Path }
  | { kind: 'call'; lane: string; id: string; name: string }
  | { kind: 'close'; lane?: string }
  | { kind: 'whole-text'; path: Path }
  | { kind: 'whole-call'; path: Path; lane?: string; id?: string; name?: string }
  | { kind: 'facts'; id?: string; input?: unknown; output?: unknown; isFinished?: boolean; problem?: string };

export interface Dialect {
  /** The field with the messages, if it is a conversation. */
  history?: 'messages' | 'input';
  /** The field with the system prompt, where that is no message. */
  system?: 'system' | 'instructions';
  /** Whether a request continues its conversation. One that counts or compacts a history does not. */
  isTurn: boolean;
  spotsIn(data: Fields): Spot[];
}

// Replies come from any server, so every field may be missing or of another type.
type Fields = Record<string, unknown>;
const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);
const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

const problemIn = ({ error }: Fields): Spot[] =>
  error ? [{ kind: 'facts', problem: textOf(fieldsOf(error).message) ?? textOf(error) ?? 'error' }] : [];

const CHUNK = 'chat.completion.chunk';

function choiceSpots(choice: Fields, at: number, isChunk: boolean): Spot[] {
  // Some servers send both a message and a delta, in a stream and outside one.
  const isWhole = isRecord(choice.message) && !(isChunk && isRecord(choice.delta));
  const side = isWhole ? 'message' : 'delta';
  const [base, said] = [['choices', at, side], fieldsOf(choice[side])];
  const lane = `choice ${choice.index ?? at}`;
  const callSpots = (own: string, id: string | undefined, name: string | undefined, inner: Path): Spot[] => {
    // Some servers fill every field, also where there is no call.
    if (!id && !name && !inner.reduce((value: unknown, key) => Object(value)[key], said)) return [];
    const path = [...base, ...inner];
    if (isWhole) return [{ kind: 'whole-call', lane: own, id, name, path }];
    return [
      { kind: 'call', lane: own, id: id ?? '', name: name ?? '' },
      { kind: 'arguments', lane: own, path },
    ];
  };
  const spots = ['content', 'refusal'].map((field): Spot => {
    const path = [...base, field];
    return isWhole ? { kind: 'whole-text', path } : { kind: 'text', lane: `${lane} ${field}`, path };
  });
  for (const [position, call] of listOf(said.tool_calls).entries()) {
    const [holder, field] = call.custom ? ['custom', 'input'] : ['function', 'arguments'];
    const [id, name] = [textOf(call.id), textOf(fieldsOf(call[holder]).name)];
    spots.push(
      ...callSpots(`${lane} call ${call.index ?? position}`, id, name, ['tool_calls', position, holder, field]),
    );
  }
  if (isRecord(said.function_call)) {
    // This older form has no id. Its result goes by the name.
    const name = textOf(said.function_call.name);
    spots.push(...callSpots(`${lane} function`, name, name, ['function_call', 'arguments']));
  }
  if (choice.finish_reason) spots.push({ kind: 'close', lane }, { kind: 'facts', isFinished: true });
  return spots;
}

const chat: Dialect = {
  isTurn: true,
  history: 'messages',
  spotsIn(data) {
    const { prompt_tokens: input, completion_tokens: output } = fieldsOf(data.usage);
    const choices = listOf(data.choices).flatMap((choice, at) => choiceSpots(choice, at, data.object === CHUNK));
    return [...choices, { kind: 'facts', input, output }, ...problemIn(data)];
  },
};

function anthropicUsage(usage: unknown): Spot {
  const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens: output } = fieldsOf(usage);
  const input =
    typeof input_tokens === 'number'
      ? input_tokens + Number(cache_read_input_tokens ?? 0) + Number(cache_creation_input_tokens ?? 0)
      : undefined;
  return { kind: 'facts', input, output };
}

function blockSpots({ type, id, name }: Fields, base: Path, lane: string): Spot[] {
  if (type === 'text') return [{ kind: 'whole-text', path: [...base, 'text'] }];
  return type === 'tool_use'
    ? [{ kind: 'whole-call', lane, id: textOf(id), name: textOf(name), path: [...base, 'input'] }]
    : [];
}

const messageSpots = ({ content, usage }: Fields, base: Path): Spot[] => [
  ...listOf(content).flatMap((block, at) => blockSpots(block, [...base, 'content', at], `block ${at}`)),
  anthropicUsage(usage),
];

/** A call that the provider's own code execution makes comes whole, as a message or a block starts. */
const anthropic: Dialect = {
  isTurn: true,
  history: 'messages',
  system: 'system',
  spotsIn(data) {
    const lane = `block ${data.index}`;
    const [block, delta] = [fieldsOf(data.content_block), fieldsOf(data.delta)];
    switch (data.type) {
      case 'message':
        return messageSpots(data, []);
      case 'message_start':
        return messageSpots(fieldsOf(data.message), ['message']);
      case 'content_block_start':
        if (block.type === 'text') return [{ kind: 'text', lane, path: ['content_block', 'text'] }];
        if (block.type !== 'tool_use') return [];
        return Object.keys(fieldsOf(block.input)).length > 0
          ? blockSpots(block, ['content_block'], lane)
          : [{ kind: 'call', lane, id: String(block.id), name: String(block.name) }];
      case 'content_block_delta':
        if (delta.type === 'text_delta') return [{ kind: 'text', lane, path: ['delta', 'text'] }];
        return delta.type === 'input_json_delta' ? [{ kind: 'arguments', lane, path: ['delta', 'partial_json'] }] : [];
      case 'content_block_stop':
        return [{ kind: 'close', lane }];
      case 'message_delta':
        return [anthropicUsage(data.usage)];
      case 'message_stop':
        return [{ kind: 'facts', isFinished: true }];
      default:
        return problemIn(data);
    }
  },
};

const ARGUMENT_FIELDS = new Map([
  ['function_call', 'arguments'],
  ['custom_tool_call', 'input'],
  ['local_shell_call', 'action'],
  ['shell_call', 'action'],
  ['apply_patch_call', 'operation'],
  ['computer_call', 'action'],
]);

const toolNameOf = (item: Fields): string => textOf(item.name) ?? String(item.type).replace(/_call$/, '');

const partSpot = ({ type }: Fields, base: Path): Spot => ({
  kind: 'whole-text',
  path: [...base, type === 'refusal' ? 'refusal' : 'text'],
});

function itemSpots(item: Fields, base: Path, lane: string): Spot[] {
  const field = item.type === 'computer_call' && item.actions ? 'actions' : ARGUMENT_FIELDS.get(String(item.type));
  if (field)
    return [{ kind: 'whole-call', lane, id: textOf(item.call_id), name: toolNameOf(item), path: [...base, field] }];
  return item.type === 'message'
    ? listOf(item.content).map((part, at) => partSpot(part, [...base, 'content', at]))
    : [];
}

function responseSpots(response: Fields, base: Path): Spot[] {
  const { input_tokens: input, output_tokens: output } = fieldsOf(response.usage);
  return [
    ...listOf(response.output).flatMap((item, at) => itemSpots(item, [...base, 'output', at], `item ${at}`)),
    {
      kind: 'facts',
      id: textOf(response.id),
      input,
      output,
      isFinished: response.status === 'completed' || response.status === 'incomplete',
    },
    ...problemIn(response),
  ];
}

/** Its closing events repeat whole what came in pieces. */
const responses: Dialect = {
  isTurn: true,
  history: 'input',
  system: 'instructions',
  spotsIn(data) {
    const lane = `item ${data.output_index}`;
    const item = fieldsOf(data.item);
    switch (textOf(data.type)?.replace('response.', '')) {
      case undefined:
        return responseSpots(data, []);
      case 'output_item.added':
        return ARGUMENT_FIELDS.has(String(item.type))
          ? [{ kind: 'call', lane, id: String(item.call_id), name: toolNameOf(item) }]
          : [];
      case 'output_text.delta':
      case 'refusal.delta':
        return [{ kind: 'text', lane, path: ['delta'] }];
      case 'function_call_arguments.delta':
      case 'custom_tool_call_input.delta':
        return [{ kind: 'arguments', lane, path: ['delta'] }];
      case 'output_text.done':
      case 'refusal.done':
        return [
          { kind: 'close', lane },
          { kind: 'whole-text', path: ['refusal' in data ? 'refusal' : 'text'] },
        ];
      case 'content_part.done':
        return [partSpot(fieldsOf(data.part), ['part'])];
      case 'function_call_arguments.done':
        return [{ kind: 'whole-call', lane, path: ['arguments'] }];
      case 'custom_tool_call_input.done':
        return [{ kind: 'whole-call', lane, path: ['input'] }];
      case 'output_item.done':
        return itemSpots(item, ['item'], lane);
      case 'error':
        return problemIn({ error: data });
      default:
        return data.response ? responseSpots(fieldsOf(data.response), ['response']) : [];
    }
  },
};

/** Any other route with a body. Every string of it is scanned, and its reply only passes. */
const other: Dialect = { isTurn: false, spotsIn: chat.spotsIn };

export function dialectOf(path: string): Dialect {
  if (path.endsWith('/chat/completions')) return chat;
  if (path.endsWith('/responses')) return responses;
  if (/(^|\/v1)\/messages$/.test(path)) return anthropic;
  // These carry a whole history too, with the tool results that policy withholds.
  if (/\/responses\/(compact|input_tokens)$/.test(path)) return { ...responses, ...other };
  return path.endsWith('/messages/count_tokens') ? { ...anthropic, ...other } : other;
}

export interface Refusal {
  status: number;
  body: object;
}

const STATUSES: Partial<Record<DocketError['code'], number>> = {
  unauthorized: 401,
  forbidden: 403,
  blocked: 403,
  remote_not_allowed: 403,
  not_found: 404,
  model_error: 502,
  storage_error: 503,
  internal_error: 500,
};
const TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
};

/** In the provider's shape. Clients recognise a context-length error by its code or its words, and then compact their history. */
export function refusalOf({ code, message, hint, details }: DocketError, isAnthropic: boolean): Refusal {
  const status = details?.retryAfterSeconds ? 429 : (STATUSES[code] ?? 400);
  const type = TYPES[status] ?? 'api_error';
  const isTooLong = code === 'over_budget';
  const said = ['Docket:', `${message}.`, hint].filter(Boolean).join(' ');
  if (isAnthropic)
    return {
      status,
      body: {
        type: 'error',
        error: {
          type,
          message: isTooLong
            ? `prompt is too long: ${details?.needed} tokens > ${details?.maxTokens} maximum (Docket's budget)`
            : said,
        },
      },
    };
  const tooLong = `This model's maximum context length is ${details?.maxTokens} tokens. However, your messages resulted in ${details?.needed} tokens. (Docket's budget)`;
  return {
    status,
    body: {
      error: {
        message: isTooLong ? tooLong : said,
        type,
        param: isTooLong ? 'messages' : null,
        code: isTooLong ? 'context_length_exceeded' : code,
      },
    },
  };
}
