import { DocketError, groupBy } from '../../base/index.ts';
import { findPlaceholders, placeholderFor, type Redactor } from '../../redact/index.ts';
import { endOfLine, lineNumberAt, startOfLine } from '../offsets.ts';

/** One occurrence of a placeholder in the text that the model saw or wrote. */
interface Occurrence {
  placeholder: string;
  start: number;
  end: number;
  text: string;
}

/** An occurrence in the text that the model saw, with the value that it replaced. */
interface OriginalOccurrence extends Occurrence {
  /** The text at that position in the original: a secret, or the placeholder itself. */
  value: string;
  offsetInOriginal: number;
}

/** Matches any placeholder, including one that the model mangled. */
const ANY_PLACEHOLDER = /\[REDACTED:[\w:-]*\]?/gi;

/** Ways to distinguish secrets that share a placeholder by the text around them, most reliable first. */
const SURROUNDINGS: ((occurrence: Occurrence) => string)[] = [
  ({ text, start, end }) =>
    text.slice(startOfLine(text, Math.max(0, startOfLine(text, start) - 1)), endOfLine(text, end)),
  ({ text, start, end }) => text.slice(startOfLine(text, start), endOfLine(text, end)),
  ({ text, start }) => text.slice(startOfLine(text, start), start).trim(),
];

/**
 * Puts the secrets of `original` back into `edited`, a model's rewrite of its redacted text. Throws `model_error` if a
 * secret would be lost, copied or left where it is no longer detected, or if a placeholder would be written.
 */
export function restoreSecrets(original: string, edited: string, redact: Redactor): string {
  const originals = groupBy(originalsIn(original, redact), ({ placeholder }) => placeholder);
  const occurrences = occurrencesIn(edited);
  const wanted = groupBy(occurrences, ({ placeholder }) => placeholder);
  const literal = new Set(original.match(ANY_PLACEHOLDER));
  for (const { 0: placeholder, index } of edited.matchAll(ANY_PLACEHOLDER)) {
    if (originals.has(placeholder) || literal.has(placeholder)) continue;
    throw refusal(
      `line ${lineNumberAt(edited, index)} has a redaction placeholder that stands for nothing in this file`,
    );
  }
  const origins = new Map(
    [...originals].flatMap(([placeholder, group]) => assign(group, wanted.get(placeholder) ?? [], original)),
  );

  let result = '';
  let done = 0;
  const restored: { start: number; end: number }[] = [];
  for (const occurrence of occurrences) {
    const value = origins.get(occurrence)?.value ?? occurrence.placeholder;
    result += edited.slice(done, occurrence.start) + value;
    if (value !== occurrence.placeholder) restored.push({ start: result.length - value.length, end: result.length });
    done = occurrence.end;
  }
  result += edited.slice(done);
  requireStillDetected(result, restored, redact);
  return result;
}

const refusal = (why: string): DocketError => new DocketError('model_error', `Cannot use the model's edit: ${why}`);

const occurrencesIn = (text: string): Occurrence[] =>
  findPlaceholders(text).map(({ start, end }) => ({ placeholder: text.slice(start, end), start, end, text }));

function originalsIn(original: string, redact: Redactor): OriginalOccurrence[] {
  const { text, findings } = redact(original);
  let next = 0;
  let shift = 0;
  return occurrencesIn(text).map((occurrence) => {
    const offsetInOriginal = occurrence.start + shift;
    const finding = findings[next];
    if (finding?.start !== offsetInOriginal) return { ...occurrence, value: occurrence.placeholder, offsetInOriginal };
    next++;
    shift += finding.end - finding.start - placeholderFor(finding).length;
    return { ...occurrence, value: original.slice(finding.start, finding.end), offsetInOriginal };
  });
}

/**
 * Pairs each occurrence of one placeholder with its original. Without a fingerprint, a placeholder may hide several
 * secrets.
 */
function assign(
  originals: OriginalOccurrence[],
  occurrences: Occurrence[],
  original: string,
): [Occurrence, OriginalOccurrence][] {
  const [first] = originals;
  const secrets = originals.filter(({ value, placeholder }) => value !== placeholder);
  if (!first || !secrets[0]) return [];
  const name = ({ offsetInOriginal }: OriginalOccurrence): string =>
    `the secret on line ${lineNumberAt(original, offsetInOriginal)}`;
  if (occurrences.length > originals.length) throw refusal(`it would copy ${name(secrets[0])} to another place`);

  const isUniform = originals.every(({ value }) => value === first.value);
  const pairs = isUniform
    ? occurrences.map((occurrence): [Occurrence, OriginalOccurrence] => [occurrence, first])
    : pairBySurroundings(originals, occurrences);
  if (pairs.length < occurrences.length)
    throw refusal(`it leaves unclear where ${name(secrets[0])} and others like it belong`);
  const kept = new Set(pairs.map(([, { value }]) => value));
  const lost = secrets.find(({ value }) => !kept.has(value));
  if (lost) throw refusal(`it would drop ${name(lost)}`);
  return pairs;
}

function pairBySurroundings(
  originals: OriginalOccurrence[],
  occurrences: Occurrence[],
): [Occurrence, OriginalOccurrence][] {
  const pairs: [Occurrence, OriginalOccurrence][] = [];
  const [unpairedOriginals, unpaired] = [new Set(originals), new Set(occurrences)];
  const pairInOrder = (these: Occurrence[], those: OriginalOccurrence[]): void => {
    for (const [at, occurrence] of these.entries()) {
      const source = those[at];
      if (source && unpairedOriginals.delete(source) && unpaired.delete(occurrence)) pairs.push([occurrence, source]);
    }
  };
  for (const surroundingsOf of SURROUNDINGS) {
    const candidates = groupBy(unpairedOriginals, surroundingsOf);
    for (const [surroundings, alike] of groupBy(unpaired, surroundingsOf)) {
      const matching = candidates.get(surroundings) ?? [];
      if (matching.length === alike.length) pairInOrder(alike, matching);
    }
  }
  if (unpaired.size === 1 && unpairedOriginals.size === 1) pairInOrder([...unpaired], [...unpairedOriginals]);
  return pairs;
}

/**
 * Throws if a restored secret is no longer detected. A password that was moved away from the name that identifies it
 * would reach the diff and the next packet unmasked.
 */
function requireStillDetected(text: string, secrets: { start: number; end: number }[], redact: Redactor): void {
  if (secrets.length === 0) return;
  const { findings } = redact(text);
  const exposed = secrets.find(({ start, end }) => !findings.some((one) => one.start <= start && end <= one.end));
  if (!exposed) return;
  throw refusal(`it would leave a secret on line ${lineNumberAt(text, exposed.start)} where it is no longer detected`);
}
