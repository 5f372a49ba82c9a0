import { decodeText, type JsonNode, memberOf, parseJsonOrNothing, parseSpans } from '../../base/index.ts';
import type { Fields, Path, Protocol, Role } from '../protocols/protocol.ts';

/** One field of a request in provider-neutral form, with its position in the JSON and its meaning to the model. */
export type Field =
  | { kind: 'text'; node: JsonNode & { text: string }; name: string }
  | { kind: 'key'; node: JsonNode & { text: string } }
  /** A part that is signed, or a file that Docket never sees. */
  | { kind: 'sealed' | 'binary' }
  /** A file in base64, which follows `prefix` in the string. */
  | { kind: 'file'; node: JsonNode; prefix: string; base64: string; mediaType: string }
  | { kind: 'call'; id: string | undefined; name: string; node: JsonNode | undefined; arguments: string }
  | { kind: 'result'; id: string | undefined; name: string | undefined; outputs: Output[]; fields: Field[] }
  /** A separate part that belongs to the preceding tool result. */
  | ({ kind: 'attachment' } & Output)
  /** A whole request in base64. Its fields point into `json`. */
  | { kind: 'request'; node: JsonNode; json: string; fields: Field[] };

/** A JSON value that holds a tool's output. */
export interface Output {
  node: JsonNode;
  fields: Field[];
  /** Returns the value that replaces the output with one line of text. */
  standIn(line: string): unknown;
}

const DATA_URL = /^(data:([^;,]*)[^,]{0,200};base64,)([\w+/=\s-]*)$/;

/** Translates the JSON value of the request field `name` into the neutral form. */
export function fieldsIn(json: string, name: string, protocol: Protocol): Field[] {
  return new Translation(json, protocol).fieldsOf(parseSpans(json), name);
}

const hasText = (node: JsonNode): node is JsonNode & { text: string } => node.text !== undefined;

class Translation {
  readonly #json: string;
  readonly #protocol: Protocol;
  /** The fields of values that an enclosing object has already classified. */
  readonly #claimed = new Map<JsonNode, Field[]>();
  #isInResult = false;

  constructor(json: string, protocol: Protocol) {
    this.#json = json;
    this.#protocol = protocol;
  }

  fieldsOf(node: JsonNode, name: string, isFree = false): Field[] {
    const claimed = this.#claimed.get(node);
    if (claimed) return claimed;
    const { sealedFields, freeFields, imageFields } = this.#protocol;
    if (!isFree && sealedFields.has(name)) return node.end - node.start > 'null'.length ? [{ kind: 'sealed' }] : [];
    if (node.items) return node.items.flatMap((item) => this.fieldsOf(item, name, isFree));
    if (hasText(node)) {
      const [, prefix, mediaType = '', base64 = ''] = DATA_URL.exec(node.text) ?? [];
      if (prefix && !isFree) return [{ kind: 'file', node, prefix, base64, mediaType }];
      return [!isFree && imageFields?.has(name) ? fileAt(node, '') : { kind: 'text', node, name }];
    }
    if (isFree || freeFields.has(name)) return this.#membersOf(node, true);
    const at = (...path: Path) => path.reduce<JsonNode | undefined>(memberOf, node);
    const role = node.members && this.#protocol.roleOf({ field: name, at, text: (...path) => at(...path)?.text });
    return role ? this.#inRole(node, role) : this.#membersOf(node);
  }

  #membersOf({ members = [] }: JsonNode, isFree = false): Field[] {
    return members.flatMap(({ key, value }): Field[] => [
      { kind: 'key', node: key },
      ...this.fieldsOf(value, key.text, isFree),
    ]);
  }

  #inRole(node: JsonNode, role: Role): Field[] {
    switch (role.kind) {
      case 'settings':
        return [];
      case 'free':
        return this.#membersOf(node, true);
      case 'sealed':
        // A tool can return anything, so a `type` inside its result does not prove that the object is signed.
        return this.#isInResult ? this.#membersOf(node, true) : [{ kind: 'sealed' }];
      case 'binary':
        return [{ kind: 'binary' }, ...this.#membersOf(node)];
      case 'files': {
        for (const data of role.data)
          if (data && hasText(data)) this.#claimed.set(data, [fileAt(data, role.mediaType)]);
        const [fields, { standIn }] = [this.#membersOf(node), role];
        return standIn && !this.#isInResult ? [{ kind: 'attachment', node, fields, standIn }] : fields;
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

  #resultAt(node: JsonNode, { id, name, standIn }: Extract<Role, { kind: 'result' }>): Field {
    const outputKeys: Fields = standIn('');
    this.#isInResult = true;
    const outputs = (node.members ?? [])
      .filter(({ key }) => Object.hasOwn(outputKeys, key.text))
      .map(({ key, value }): Output => {
        const fields = this.fieldsOf(value, key.text);
        this.#claimed.set(value, []);
        return { node: value, fields, standIn: (line) => standIn(line)[key.text] };
      });
    const fields = this.#membersOf(node);
    this.#isInResult = false;
    return { kind: 'result', id, name, outputs, fields };
  }
}

const fileAt = (node: JsonNode & { text: string }, mediaType: string): Field => ({
  kind: 'file',
  node,
  prefix: '',
  base64: node.text,
  mediaType,
});

function requestAt(node: JsonNode & { text: string }, protocol: Protocol): Field {
  const json = decodeText(Buffer.from(node.text, 'base64')) ?? '';
  return parseJsonOrNothing(json) === undefined
    ? fileAt(node, '')
    : { kind: 'request', node, json, fields: fieldsIn(json, '', protocol) };
}
