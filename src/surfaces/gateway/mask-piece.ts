import { decodeText, isTextType, type JsonNode, memberOf, respell, type Splice } from '../../base/index.ts';
import type { Restorable, Screen } from '../../models/index.ts';

export interface Masking {
  screen: Screen;
  restorable(callId: string | undefined): Restorable | undefined;
  /** The line that stands in for a call's result, if policy withholds it. */
  withheld(callId: string): string | undefined;
  /** What may go out of a text in a call's result. */
  shown(callId: string, output: string): string;
}

/** The provider has signed or encrypted them, and refuses them once a byte differs. */
const SEALED_TYPES = new Set(['thinking', 'redacted_thinking', 'reasoning', 'compaction']);
const SEALED_FIELDS = new Set([
  'signature',
  'thought_signature',
  'encrypted_content',
  'encrypted_index',
  'encrypted_stdout',
  'reasoning_details',
  'thinking_blocks',
]);
/** What a model or an application wrote. Nothing in there is the provider's, whatever it is called. */
const FREE_FIELDS = new Set([
  'metadata',
  'input_schema',
  'input_examples',
  'output_schema',
  'parameters',
  'schema',
  'variables',
]);
const ARGUMENT_FIELDS = new Set(['arguments', 'input', 'action', 'actions', 'operation']);
/** Named like credentials, and none. */
const NOT_BY_NAME = new Set(['prompt_cache_key']);

/** Results such as `web_fetch_tool_result`. The provider made them from its own files, and takes no line in their place. */
const RAN_AT_PROVIDER = /(?<!^mcp)_tool_result$/;

const DATA_URL = /^(data:([^;,]*)[^,]{0,200};base64,)(.*)$/s;

/** The changes to one value of a provider's request. Fields that are not known here are scanned like any other. */
export function maskNode(masking: Masking, node: JsonNode, name: string, outerCall?: string): Splice[] {
  const { screen } = masking;
  if (node.items) return node.items.flatMap((item) => maskNode(masking, item, name, outerCall));
  if (node.text !== undefined) {
    const [, head, mediaType = '', data = ''] = DATA_URL.exec(node.text) ?? [];
    if (head && /^[\w+/=\s-]*$/.test(data))
      return respell(node, head + maskEncoded(screen, data, mediaType, outerCall));
    const text = outerCall === undefined ? node.text : masking.shown(outerCall, node.text);
    return respell(node, screen.text(text, NOT_BY_NAME.has(name) ? '' : name, outerCall));
  }
  if (FREE_FIELDS.has(name)) return screen.everyString(node, name);

  const textOf = (key: string) => memberOf(node, key)?.text;
  const [type = '', role] = [textOf('type'), textOf('role')];
  const isResult = /tool_result$|_call_output$/.test(type) || role === 'tool';
  const isCall =
    /tool_use$|_call$/.test(type) ||
    name === 'tool_calls' ||
    name === 'function' ||
    name === 'custom' ||
    name === 'function_call';
  const callId =
    (isResult || isCall
      ? (textOf('tool_use_id') ?? textOf('tool_call_id') ?? textOf('call_id') ?? textOf('id'))
      : role === 'function'
        ? textOf('name')
        : undefined) ?? outerCall;
  if (SEALED_TYPES.has(type) && outerCall === undefined) {
    screen.unscanned++;
    return [];
  }
  const mayBeWithheld = role === 'function' || (isResult && !RAN_AT_PROVIDER.test(type));
  const line = mayBeWithheld && callId !== undefined ? masking.withheld(callId) : undefined;

  return (node.members ?? []).flatMap(({ key, value }): Splice[] => {
    const field = key.text;
    if (line && (field === 'content' || field === 'output'))
      return [{ start: value.start, end: value.end, text: JSON.stringify(resultSaying(screen.text(line), type)) }];
    if (SEALED_FIELDS.has(field) || (type === 'program' && field === 'fingerprint')) {
      screen.unscanned++;
      return [];
    }
    if (isCall && ARGUMENT_FIELDS.has(field))
      return screen.arguments(value, callId, masking.restorable(callId ?? textOf('name')));
    const isEncoded =
      (field === 'data' && (type === 'base64' || name === 'input_audio')) ||
      (field === 'result' && type === 'image_generation_call') ||
      field === 'file_data';
    if (isEncoded && value.text !== undefined && !value.text.startsWith('data:'))
      return respell(value, maskEncoded(screen, value.text, textOf('media_type') ?? '', callId));
    // The provider fetches these itself, so Docket never sees what is in them.
    if (
      field === 'file_id' ||
      field === 'file_url' ||
      (/^(url|image_url)$/.test(field) && /^https?:/.test(value.text ?? '') && /image|source/.test(name + type))
    )
      countBinary(screen);
    return [...screen.key(key), ...maskNode(masking, value, field, callId)];
  });
}

const resultSaying = (line: string, type: string): unknown =>
  type === 'shell_call_output' ? [{ stdout: line, stderr: '', outcome: { type: 'exit', exit_code: 0 } }] : line;

function countBinary(screen: Screen): void {
  screen.unscanned++;
  screen.binaries++;
}

/** A text document is scanned, also in base64. */
function maskEncoded(screen: Screen, data: string, mediaType: string, callId: string | undefined): string {
  const text = mediaType === '' || isTextType(mediaType) ? decodeText(Buffer.from(data, 'base64')) : undefined;
  if (text === undefined || text.startsWith('%PDF')) {
    countBinary(screen);
    return data;
  }
  const masked = screen.text(text, '', callId);
  return masked === text ? data : Buffer.from(masked).toString('base64');
}
