import type { RE2JS } from 're2js';
import { DocketError, messageOf } from '../base/index.ts';
import { KIND, KIND_SHAPE } from './kinds.ts';
import type { Detection, Detector, RedactionRules } from './types.ts';

type Patterns = NonNullable<RedactionRules['patterns']>;

const VALID_KIND = new RegExp(`^${KIND_SHAPE}$`);

export async function patternDetectors(patterns: Patterns): Promise<Detector[]> {
  if (patterns.length === 0) return [];
  const { RE2JS: engine } = await import('re2js');
  return patterns.map(({ kind, pattern }) => patternDetector(kind, compile(engine, kind, pattern)));
}

function compile(engine: typeof RE2JS, kind: string, pattern: string): RE2JS {
  if (!VALID_KIND.test(kind)) {
    throw new DocketError('invalid_input', `The kind "${kind}" of a redaction pattern is not valid`, {
      hint: 'Use lower-case letters, digits and hyphens, starting with a letter.',
      details: { kind },
    });
  }
  try {
    return engine.compile(pattern);
  } catch (cause) {
    throw new DocketError('invalid_input', `The redaction pattern "${kind}" is not valid: ${messageOf(cause)}`, {
      hint: 'Patterns use RE2 syntax, which has no look-ahead and no back-references.',
      details: { kind },
      cause,
    });
  }
}

function patternDetector(kind: string, pattern: RE2JS): Detector {
  const group = Math.min(1, pattern.groupCount());
  return (text) => {
    const detections: Detection[] = [];
    const matcher = pattern.matcher(text);
    while (matcher.find()) {
      const [start, end] = [matcher.start(group), matcher.end(group)];
      if (start < end) detections.push({ kind, start, end });
    }
    return detections;
  };
}

export function valueDetector(values: readonly string[]): Detector {
  const encodings = values
    .filter((value) => value !== '')
    .flatMap((secret) => encodedFormsOf(secret).map((encoded) => ({ secret, encoded })));
  return (text) => {
    const detections: Detection[] = [];
    for (const { secret, encoded } of encodings) {
      for (let start = text.indexOf(encoded); start >= 0; start = text.indexOf(encoded, start + encoded.length)) {
        detections.push({ kind: KIND.value, start, end: start + encoded.length, secret });
      }
    }
    return detections;
  };
}

const jsonEscaped = (text: string): string => JSON.stringify(text).slice(1, -1);

const asciiOnly = (json: string): string =>
  json.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * Returns a value in each form that an encoder may write. Python's JSON is ASCII, PHP's escapes slashes, and forms
 * write a space as `+`.
 */
function encodedFormsOf(value: string): string[] {
  const json = jsonEscaped(value);
  const inJson = [json, asciiOnly(json), json.replaceAll('/', '\\/')];
  const component = encodeURIComponent(value.toWellFormed());
  const strict = component.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const inUrl = [
    component,
    strict,
    strict.replaceAll('%20', '+'),
    new URLSearchParams({ v: value }).toString().slice(2),
  ];
  const lowerCased = inUrl.map((encoded) => encoded.replace(/%[0-9A-F]{2}/g, (code) => code.toLowerCase()));
  return [...new Set([value, ...inJson, ...inJson.map(jsonEscaped), ...inUrl, ...lowerCased])];
}
