/** Finds the values of a Kubernetes Secret. All of them are secret, whatever their keys are called. */

import { readBracketedMembers } from './collections.ts';
import type { CuedDetector } from './cues.ts';
import { isDummyValue } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { detectionOf } from './literals.ts';
import { anyOf, BLANKS, eachMatch, isAt, optional, QUOTE, raw, skip, sticky } from './patterns.ts';
import type { Detection, TextRange } from './types.ts';
import { type CollectionMember, readYamlMembers } from './yaml-nodes.ts';

const IS_SECRET = raw`${optional(QUOTE)}:${BLANKS}${optional(QUOTE)}Secret(?![\w.])`;
const ANY_SECRET = new RegExp(`kind${IS_SECRET}`);
const SECRET_KIND = sticky(IS_SECRET);
const OPEN_BRACE = sticky(raw`${optional(QUOTE)}:${BLANKS}\{(?!\{)`);
const ENCODED_PEM = /^LS0tLS1CRUdJTi/;

/** A Kubernetes resource that is still being read. Its data keys are collected, because `kind` may come after them. */
interface Resource {
  isSecret: boolean;
  dataKeys: TextRange[];
}

function note(resource: Resource, text: string, key: string, end: number): void {
  if (key === 'kind') resource.isSecret ||= isAt(SECRET_KIND, text, end);
  else if (key === 'data' || key === 'stringData') resource.dataKeys.push({ start: end - key.length, end });
}

const dataKeysOf = (resources: readonly Resource[]): TextRange[] =>
  resources.flatMap(({ isSecret, dataKeys }) => (isSecret ? dataKeys : []));

const YAML_LINE_START = anyOf('^', raw`[\n\ufeff]`, raw`\\n`, '"(?=(?:kind|data|stringData): ?[^"])');
const YAML_KEY = new RegExp(raw`${YAML_LINE_START}(?:---|( {0,80})(- {1,4})?(\w{1,40})(?=:))`, 'g');

function findYamlDataKeys(text: string): TextRange[] {
  const closed: Resource[] = [];
  const open: (Resource & { indent: number })[] = [];
  eachMatch(YAML_KEY, text, ({ 0: whole, 1: margin = '', 2: dash = '', 3: key, index }) => {
    const indent = key ? margin.length + dash.length : -1;
    const firstEnded = open.findIndex((one) => one.indent > indent || (one.indent === indent && dash !== ''));
    if (firstEnded >= 0) closed.push(...open.splice(firstEnded).filter(({ isSecret }) => isSecret));
    if (!key) return;
    if (open.at(-1)?.indent !== indent) open.push({ indent, isSecret: false, dataKeys: [] });
    const resource = open.at(-1);
    if (resource) note(resource, text, key, index + whole.length);
  });
  return dataKeysOf(closed.concat(open));
}

const BRACE_OR_KEY = new RegExp(raw`[{}]|(?<=[{,\s"']|\\n)(kind|data|stringData)(?=${optional(QUOTE)}:)`, 'g');

function findJsonDataKeys(text: string): TextRange[] {
  const closed: Resource[] = [];
  const open: Resource[] = [];
  eachMatch(BRACE_OR_KEY, text, ({ 0: mark, 1: key, index }) => {
    if (mark === '{') open.push({ isSecret: false, dataKeys: [] });
    const resource = mark === '}' ? open.pop() : open.at(-1);
    if (resource && key) note(resource, text, key, index + key.length);
    else if (resource?.isSecret) closed.push(resource);
  });
  return dataKeysOf(closed.concat(open)).filter(({ end }) => isAt(OPEN_BRACE, text, end));
}

/** Skips PEM files: certificates are public, and private keys have their own detector. */
const isSecret = ({ value }: CollectionMember): boolean => !isDummyValue(value.text) && !ENCODED_PEM.test(value.text);

function findKubernetesSecrets(text: string): Detection[] {
  if (!ANY_SECRET.test(text)) return [];
  let readUntil = 0;
  const readData = (key: TextRange): CollectionMember[] => {
    if (key.start < readUntil) return [];
    const { members, end } = isAt(OPEN_BRACE, text, key.end)
      ? readBracketedMembers(text, skip(OPEN_BRACE, text, key.end), true)
      : readYamlMembers(text, key);
    readUntil = end;
    return members;
  };
  return [...findYamlDataKeys(text), ...findJsonDataKeys(text)]
    .sort((a, b) => a.start - b.start)
    .flatMap(readData)
    .filter(isSecret)
    .map(({ value }) => detectionOf(KIND.secret, value));
}

export const kubernetesSecrets: CuedDetector = { words: ['Secret'], detect: findKubernetesSecrets };
