import { decodeText, type JsonNode, memberOf, parseSpans, tryParseJson } from '../../base/index.ts';
import type { FieldPath, JsonFields, ObjectRole, ProviderProtocol } from '../protocols/protocol.ts';

/** One field of a request in provider-neutral form, with its position in the JSON and its meaning to the model. */
export type RequestField =
  | { kind: 'text'; node: JsonNode & { text: string }; name: string }
  | { kind: 'key'; node: JsonNode & { text: string } }
  /** A part that is signed, or a file that Docket never sees. */
  | { kind: 'signed' | 'binary' }
  /** A file in base64, which follows `prefix` in the string. */
  | { kind: 'file'; node: JsonNode; prefix: string; base64: string; mediaType: string }
  | { kind: 'call'; id: string | undefined; name: string; node: JsonNode | undefined; arguments: string }
  | { kind: 'result'; id: string | undefined; name: string | undefined; outputs: ToolOutput[]; fields: RequestField[] }
  /** A separate part that belongs to the preceding tool result. */
  | ({ kind: 'attachment' } & ToolOutput)
  /** A whole request in base64. Its fields point into `json`. */
  | { kind: 'request'; node: JsonNode; json: string; fields: RequestField[] };

/** A JSON value that holds a tool's output. */
export interface ToolOutput {
  node: JsonNode;
  fields: RequestField[];
  /** Returns the value that replaces the output with one line of text. */
  replacement(line: string): unknown;
}

const DATA_URL = /^(data:([^;,]*)[^,]{0,200};base64,)([\w+/=\s-]*)$/;

/** Translates the JSON value of the request field `name` into the neutral form. */
export function fieldsIn(json: string, name: string, protocol: ProviderProtocol): RequestField[] {
  return new FieldReader(json, protocol).fieldsOf(parseSpans(json), name);
}

const hasText = (node: JsonNode): node is JsonNode & { text: string } => node.text !== undefined;

class FieldReader {
  readonly #json: string;
  readonly #protocol: ProviderProtocol;
  /** The fields of values that an enclosing object has already classified. */
  readonly #claimed = new Map<JsonNode, RequestField[]>();
  #isInResult = false;

  constructor(json: string, protocol: ProviderProtocol) {
    this.#json = json;
    this.#protocol = protocol;
  }

  fieldsOf(node: JsonNode, name: string, isUserData = false): RequestField[] {
    const claimed = this.#claimed.get(node);
    if (claimed) return claimed;
    const { signedFields, userDataFields, imageFields } = this.#protocol;
    if (!isUserData && signedFields.has(name)) return node.end - node.start > 'null'.length ? [{ kind: 'signed' }] : [];
    if (node.items) return node.items.flatMap((item) => this.fieldsOf(item, name, isUserData));
    if (hasText(node)) {
      const [, prefix, mediaType = '', base64 = ''] = DATA_URL.exec(node.text) ?? [];
      if (prefix && !isUserData) return [{ kind: 'file', node, prefix, base64, mediaType }];
      return [!isUserData && imageFields?.has(name) ? fileAt(node, '') : { kind: 'text', node, name }];
    }
    if (isUserData || userDataFields.has(name)) return this.#membersOf(node, true);
    const at = (...path: FieldPath) => path.reduce<JsonNode | undefined>(memberOf, node);
    const role = node.members && this.#protocol.roleOf({ field: name, at, text: (...path) => at(...path)?.text });
    return role ? this.#inRole(node, role) : this.#membersOf(node);
  }

  #membersOf({ members = [] }: JsonNode, isUserData = false): RequestField[] {
    return members.flatMap(({ key, value }): RequestField[] => [
      { kind: 'key', node: key },
      ...this.fieldsOf(value, key.text, isUserData),
    ]);
  }

  #inRole(node: JsonNode, role: ObjectRole): RequestField[] {
    switch (role.kind) {
      case 'settings':
        return [];
      case 'user-data':
        return this.#membersOf(node, true);
      case 'signed':
        // Inside a tool result the object is scanned anyway. A tool can return anything, so a `type` there does not
        // prove that the object is signed.
        return this.#isInResult ? this.#membersOf(node, true) : [{ kind: 'signed' }];
      case 'binary':
        return [{ kind: 'binary' }, ...this.#membersOf(node)];
      case 'files': {
        for (const data of role.data)
          if (data && hasText(data)) this.#claimed.set(data, [fileAt(data, role.mediaType)]);
        const [fields, { replacement }] = [this.#membersOf(node), role];
        return replacement && !this.#isInResult ? [{ kind: 'attachment', node, fields, replacement }] : fields;
      }
      case 'request':
        if (role.data && hasText(role.data)) this.#claimed.set(role.data, [requestAt(role.data, role.protocol)]);
        return this.#membersOf(node);
      case 'call': {
        if (this.#isInResult) return this.#membersOf(node, true);
        const { id, name, arguments: args } = role;
        if (args) this.#claimed.set(args, []);
        const text = args ? (args.text ?? this.#json.slice(args.start, args.end)) : '{}';
        return [{ kind: 'call', id, name, node: args, arguments: text }, ...this.#membersOf(node)];
      }
      case 'result':
        return this.#isInResult ? this.#membersOf(node) : [this.#resultAt(node, role)];
    }
  }

  #resultAt(node: JsonNode, { id, name, replacement }: Extract<ObjectRole, { kind: 'result' }>): RequestField {
    const outputKeys: JsonFields = replacement('');
    this.#isInResult = true;
    const outputs = (node.members ?? [])
      .filter(({ key }) => Object.hasOwn(outputKeys, key.text))
      .map(({ key, value }): ToolOutput => {
        const fields = this.fieldsOf(value, key.text);
        this.#claimed.set(value, []);
        return { node: value, fields, replacement: (line) => replacement(line)[key.text] };
      });
    const fields = this.#membersOf(node);
    this.#isInResult = false;
    return { kind: 'result', id, name, outputs, fields };
  }
}

const fileAt = (node: JsonNode & { text: string }, mediaType: string): RequestField => ({
  kind: 'file',
  node,
  prefix: '',
  base64: node.text,
  mediaType,
});

function requestAt(node: JsonNode & { text: string }, protocol: ProviderProtocol): RequestField {
  const json = decodeText(Buffer.from(node.text, 'base64')) ?? '';
  return tryParseJson(json) === undefined
    ? fileAt(node, '')
    : { kind: 'request', node, json, fields: fieldsIn(json, '', protocol) };
}
