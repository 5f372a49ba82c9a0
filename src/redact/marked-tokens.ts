import { type Cue, type CuedDetector, eachCue } from './cues.ts';
import { KIND } from './kinds.ts';
import { atLeast, behind, listOf, matchAt, raw, sticky, WORD_START } from './patterns.ts';
import { isVaried, readsAsWords } from './randomness.ts';
import type { Detection } from './types.ts';

/** The format of a secret that is recognised by a fixed marker inside it, or by the URL in front of it. */
interface MarkedFormat {
  kind: string;
  mark: string;
  /** The pattern for the part of the secret before the marker. */
  head?: string;
  /** The pattern for text between the marker and the secret, which is not masked. */
  lead?: string;
  tail: string;
}

const URL_SAFE = raw`[\w-]`;
const urlSafe = (minLength: number): string => atLeast(minLength, URL_SAFE);
const SLASH = raw`\\{0,4}/`;
const PATH = atLeast(20, raw`[\w/@-]`);
const SEGMENTS = raw`${URL_SAFE}{1,64}(?:${SLASH}${URL_SAFE}{1,128}){1,4}|${urlSafe(16)}`;

const KEY_MARKS = listOf('_live_ _sk_ -sk- _pat_ _api_ _apikey_ _secret_');
/** Publishable keys and the ids of Stripe's checkout sessions are public, so their prefixes are excluded. */
const VENDOR_NAME = '(?!(?:pk|pub|public|cs)_)[a-z][a-z0-9]{1,15}';
const GENERATED_PART = raw`(?=[A-Za-z]{0,23}\d)[A-Za-z0-9]{24}${URL_SAFE}*`;

const webhook = (mark: string, lead: string, tail: string): MarkedFormat => ({ kind: KIND.webhook, mark, lead, tail });

export const MARKED_FORMATS: readonly MarkedFormat[] = [
  // A JWT is found by its payload, since a search for the header would have to scan every long run to its end.
  {
    kind: KIND.jwt,
    mark: '.eyJ',
    head: `e[wy]${URL_SAFE}{8,8000}={0,2}`,
    tail: raw`${urlSafe(4)}={0,2}(?:\.${urlSafe(1)})?`,
  },
  {
    kind: KIND.jwt,
    mark: 'eyJhbGciOi',
    head: '',
    tail: raw`${URL_SAFE}{4,400}(?:\.${URL_SAFE}*){1,3}\.${urlSafe(16)}`,
  },
  { kind: 'telegram-token', mark: ':AA', head: raw`\d{8,12}`, tail: urlSafe(32) },
  { kind: 'google-token', mark: ':APA91b', head: `${URL_SAFE}{11}`, tail: urlSafe(100) },
  { kind: 'terraform-token', mark: '.atlasv1.', head: '[A-Za-z0-9]{14}', tail: urlSafe(50) },
  { kind: 'mailchimp-key', mark: '-us', head: '[0-9a-f]{32}', tail: raw`\d{1,2}\b` },
  { kind: 'azure-secret', mark: 'Q~', head: raw`[\w~.-]{3}\d`, tail: atLeast(31, raw`[\w~.-]`) },
  { kind: 'azure-secret', mark: 'JQQJ99', head: '[A-Za-z0-9]{52}', tail: `${atLeast(18, '[A-Za-z0-9]')}={0,2}` },
  { kind: 'discord-token', mark: '.G', head: `[MNO]${URL_SAFE}{23,27}`, tail: raw`${URL_SAFE}{5}\.${urlSafe(27)}` },
  { kind: 'azure-secret', mark: '+ACR', head: '[A-Za-z0-9+/]{42}', tail: '[A-Za-z0-9]{6}' },
  { kind: 'azure-secret', mark: '+ASt', head: '[A-Za-z0-9+/]{76}', tail: '[A-Za-z0-9+/]{6}==' },
  { kind: 'azure-secret', mark: 'AzFu', head: `${URL_SAFE}{44}`, tail: `${URL_SAFE}{6}==` },
  { kind: 'azure-secret', mark: 'AzCa', head: '[A-Za-z0-9]{33}', tail: '[A-Za-z0-9]{6}=' },
  { kind: 'azure-secret', mark: 'AzSe', head: '[A-Za-z0-9]{42}', tail: '[A-Za-z0-9]{6}' },
  { kind: 'azure-secret', mark: 'ACDb', head: '[A-Za-z0-9]{76}', tail: '[A-Za-z0-9]{6}==' },
  { kind: 'azure-token', mark: 'AZDO', head: '[A-Za-z0-9]{76}', tail: '[A-Za-z0-9]{4}' },
  { kind: 'new-relic-key', mark: 'NRA', head: '[a-z0-9]{32}(?:[a-z0-9]{4}|FFFF)', tail: 'L' },
  { kind: 'tableau-token', mark: '==:', head: '[A-Za-z0-9+/]{22}', tail: raw`[A-Za-z0-9]{32}\b` },
  { kind: 'azure-token', mark: '.AgAB', head: raw`[01]\.A${URL_SAFE}{40,80}`, tail: urlSafe(200) },
  // Many vendors follow Stripe, and put their name and the kind of key before a random string.
  ...KEY_MARKS.map((mark) => ({ kind: KIND.apiKey, mark, head: VENDOR_NAME, tail: GENERATED_PART })),
  webhook('hooks.slack.com', `${SLASH}(?:services|workflows|triggers)${SLASH}`, SEGMENTS),
  webhook('discord.com', raw`${SLASH}api(?:/v\d{1,2})?${SLASH}webhooks${SLASH}`, SEGMENTS),
  webhook('discordapp.com', `${SLASH}api${SLASH}webhooks${SLASH}`, SEGMENTS),
  webhook('.office.com', '/webhook(?:b2)?/', PATH),
  webhook('hooks.zapier.com', '/hooks/(?:catch|standard)/', SEGMENTS),
  webhook('maker.ifttt.com', raw`/trigger/${URL_SAFE}{1,80}(?:/json)?/with/key/`, urlSafe(16)),
  webhook('/bot/v2/hook/', '', urlSafe(20)),
  webhook('api.telegram.org', '/bot', raw`\d{6,12}:${urlSafe(30)}`),
];

const READERS = new Map(
  MARKED_FORMATS.map(({ kind, mark, head, lead = '', tail }) => [
    mark,
    {
      kind,
      head: head === undefined ? undefined : behind(raw`(?:${WORD_START})(?<!\\)(${head})`),
      rest: sticky(`${lead}(${tail})`),
    },
  ]),
);

function findMarkedTokens(text: string, cues: readonly Cue[]): Detection[] {
  const detections: Detection[] = [];
  eachCue(cues, ({ word: mark, start: index }) => {
    const reader = READERS.get(mark);
    const head = reader?.head ? matchAt(reader.head, text, index)?.[1] : '';
    if (!reader || head === undefined) return;
    const [rest, tail] = matchAt(reader.rest, text, index + mark.length) ?? [];
    if (!rest || !tail) return;
    const end = index + mark.length + rest.length;
    const start = reader.head ? index - head.length : end - tail.length;
    const token = text.slice(start, end);
    if (isVaried(token, 8) && !readsAsWords(token)) detections.push({ kind: reader.kind, start, end });
    return end;
  });
  return detections;
}

export const markedTokens: CuedDetector = { words: [...READERS.keys()], detect: findMarkedTokens };
