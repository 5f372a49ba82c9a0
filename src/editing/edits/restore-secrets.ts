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
const SURROUNDINGS: ((spot: Occurrence) => string)[] = [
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
  const sources = groupBy(sourcesIn(original, redact), ({ placeholder }) => placeholder);
  const spots = occurrencesIn(edited);
  const wanted = groupBy(spots, ({ placeholder }) => placeholder);
  const literal = new Set(original.match(ANY_PLACEHOLDER));
  for (const { 0: placeholder, index } of edited.matchAll(ANY_PLACEHOLDER)) {
    if (sources.has(placeholder) || literal.has(placeholder)) continue;
    throw refusal(
      `line ${lineNumberAt(edited, index)} has a redaction placeholder that stands for nothing in this file`,
    );
  }
  const origins = new Map(
    [...sources].flatMap(([placeholder, group]) => assign(group, wanted.get(placeholder) ?? [], original)),
  );

  let result = '';
  let done = 0;
  const restored: { start: number; end: number }[] = [];
  for (const spot of spots) {
    const value = origins.get(spot)?.value ?? spot.placeholder;
    result += edited.slice(done, spot.start) + value;
    if (value !== spot.placeholder) restored.push({ start: result.length - value.length, end: result.length });
    done = spot.end;
  }
  result += edited.slice(done);
  requireStillDetected(result, restored, redact);
  return result;
}

const refusal = (why: string): DocketError => new DocketError('model_error', `Cannot use the model's edit: ${why}`);

const occurrencesIn = (text: string): Occurrence[] =>
  findPlaceholders(text).map(({ start, end }) => ({ placeholder: text.slice(start, end), start, end, text }));

function sourcesIn(original: string, redact: Redactor): OriginalOccurrence[] {
  const { text, findings } = redact(original);
  let next = 0;
  let shift = 0;
  return occurrencesIn(text).map((spot) => {
    const offsetInOriginal = spot.start + shift;
    const finding = findings[next];
    if (finding?.start !== offsetInOriginal) return { ...spot, value: spot.placeholder, offsetInOriginal };
    next++;
    shift += finding.end - finding.start - placeholderFor(finding).length;
    return { ...spot, value: original.slice(finding.start, finding.end), offsetInOriginal };
  });
}

/**
 * Pairs each occurrence of one placeholder with its original. Without a fingerprint, a placeholder may hide several
 * secrets.
 */
function assign(sources: OriginalOccurrence[], spots: Occurrence[], original: string): [Occurrence, OriginalOccurrence][] {
  const [first] = sources;
  const secrets = sources.filter(({ value, placeholder }) => value !== placeholder);
  if (!first || !secrets[0]) return [];
  const name = ({ offsetInOriginal }: OriginalOccurrence): string =>
    `the secret on line ${lineNumberAt(original, offsetInOriginal)}`;
  if (spots.length > sources.length) throw refusal(`it would copy ${name(secrets[0])} to another place`);

  const isUniform = sources.every(({ value }) => value === first.value);
  const pairs = isUniform ? spots.map((spot): [Occurrence, OriginalOccurrence] => [spot, first]) : pairBySurroundings(sources, spots);
  if (pairs.length < spots.length)
    throw refusal(`it leaves unclear where ${name(secrets[0])} and others like it belong`);
  const kept = new Set(pairs.map(([, { value }]) => value));
  const lost = secrets.find(({ value }) => !kept.has(value));
  if (lost) throw refusal(`it would drop ${name(lost)}`);
  return pairs;
}

function pairBySurroundings(sources: OriginalOccurrence[], spots: Occurrence[]): [Occurrence, OriginalOccurrence][] {
  const pairs: [Occurrence, OriginalOccurrence][] = [];
  const [openSources, openSpots] = [new Set(sources), new Set(spots)];
  const pairInOrder = (these: Occurrence[], those: OriginalOccurrence[]): void => {
    for (const [at, spot] of these.entries()) {
      const source = those[at];
      if (source && openSources.delete(source) && openSpots.delete(spot)) pairs.push([spot, source]);
    }
  };
  for (const surroundingsOf of SURROUNDINGS) {
    const candidates = groupBy(openSources, surroundingsOf);
    for (const [surroundings, alike] of groupBy(openSpots, surroundingsOf)) {
      const matching = candidates.get(surroundings) ?? [];
      if (matching.length === alike.length) pairInOrder(alike, matching);
    }
  }
  if (openSpots.size === 1 && openSources.size === 1) pairInOrder([...openSpots], [...openSources]);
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
