import { DocketError, isRecord, parseJsonOrNothing, parseSpans, spliced } from '../../base/index.ts';
import {
  type HeldSecret,
  type KnownSecrets,
  type Recording,
  type Restorable,
  restoresInto,
  type Said,
  Screen,
  sameSpelling,
  settingOf,
  type Turn,
  turnOf,
} from '../../models/index.ts';
import type { Redactor } from '../../redact/index.ts';
import { messagesIn } from '../../sessions/index.ts';
import type { Dialect } from './dialects.ts';
import { type KnownCall, knownCall } from './known-call.ts';
import { type Masking, maskNode } from './mask-piece.ts';
import { notJson, type Piece } from './split-request.ts';
import { type Bars, barsFrom, withoutBarredParts } from './withholding.ts';

export interface Policy {
  recording: Recording;
  redact: Redactor;
  bars: Bars;
  /** A path as `impact` knows it. */
  nameOf(path: string): string;
  /** What this process put back into a call. */
  restoredInto(callId: string): readonly HeldSecret[];
}

/** What the pieces before this one held. */
interface Earlier {
  calls: ReadonlyMap<string, KnownCall>;
  secrets: KnownSecrets;
}

/** What one piece comes to. */
export interface Reading {
  /** Undefined if it stays as it is. */
  masked: string | undefined;
  secrets: HeldSecret[];
  unscanned: number;
  binaries: number;
  /** Whether a result in it was withheld, whole or in part. */
  withholds: boolean;
  turns: Turn[];
  calls: [id: string, call: KnownCall][];
  /** The calls that it answers, as they were known when it was read. */
  answers: [id: string, known: string][];
}

export const summaryOf = (call: KnownCall | undefined): string =>
  call ? `${call.name} ${call.withheld} ${call.isSearch} ${call.reads.join()}` : '';

export async function readPiece(
  text: string,
  { field, isItem }: Piece,
  dialect: Dialect,
  policy: Policy,
  earlier: Earlier,
): Promise<Reading> {
  const value = parseJsonOrNothing(text);
  if (value === undefined) throw notJson();
  if (
    (field === 'input' || field === 'prompt') &&
    Array.isArray(value) &&
    value.flat().some((item) => typeof item === 'number')
  ) {
    throw new DocketError('forbidden', 'Token ids cannot be scanned for secrets', { hint: 'Send the text instead.' });
  }
  const { gateway } = policy.recording.config;
  const screen = new Screen(policy.redact, earlier.secrets);
  const known = earlier.calls;
  const calls = isItem ? await callsIn(value, policy) : [];
  let withholds = false;
  const masking: Masking = {
    screen,
    restorable(id) {
      const call = calls.find(([own]) => own === id);
      return call && restorableInto(...call, earlier, policy);
    },
    withheld(id) {
      const line = known.get(id)?.withheld;
      withholds ||= line !== undefined;
      return line;
    },
    shown(id, output) {
      // A call that the request does not hold may have been anything.
      const { isSearch, reads } = known.get(id) ?? { isSearch: dialect.history === 'input', reads: [] };
      const shown = withoutBarredParts(output, barsFrom(reads, policy.bars), isSearch);
      withholds ||= shown !== output;
      return shown;
    },
  };
  const splices = maskNode(masking, parseSpans(text), field);
  const masked = splices.length > 0 ? spliced(text, splices) : undefined;
  const sent: unknown = masked === undefined ? value : JSON.parse(masked);

  const role = field === dialect.system ? 'system' : 'user';
  const isSpoken = sent !== null && (field === dialect.system || field === dialect.history);
  const messages = isItem || isSpoken ? saidIn(isItem ? sent : { role, content: sent }, policy) : [];
  const turns = messages.map((said) => {
    const call = known.get(said.toolCallId ?? '');
    return turnOf(
      policy.recording,
      { ...said, name: call?.name ?? said.name },
      call && (!call.withheld || gateway.observe) ? call.reads.map(policy.nameOf) : [],
    );
  });
  return {
    masked,
    secrets: screen.secrets,
    unscanned: screen.unscanned,
    binaries: screen.binaries,
    withholds,
    turns: field === 'tools' ? [settingOf(policy.recording, 'tools', masked ?? text)] : turns,
    calls,
    answers: messages.flatMap(({ toolCallId: id }) => (id ? [[id, summaryOf(known.get(id))]] : [])),
  };
}

/** As the client wrote them: a masked path would match no rule. */
async function callsIn(item: unknown, { bars, redact }: Policy): Promise<Reading['calls']> {
  const calls: Reading['calls'] = [];
  const masked = (paths: string[]) => paths.map((path) => redact(path).text);
  for (const call of isRecord(item) ? messagesIn(item).flatMap(({ toolCalls = [] }) => toolCalls) : []) {
    const known = await knownCall(bars, { name: labelOf(call.name, redact) ?? '', arguments: String(call.arguments) });
    calls.push([
      labelOf(call.id, redact) ?? '',
      { ...known, reads: masked(known.reads), writes: masked(known.writes) },
    ]);
  }
  return calls;
}

function restorableInto(id: string, call: KnownCall, earlier: Earlier, policy: Policy): Restorable | undefined {
  if (!restoresInto(call.name, policy.recording.config.gateway)) return undefined;
  const spell = (path: string) => sameSpelling(policy.nameOf(path));
  const targets = new Set(call.writes.map(spell));
  const secrets = earlier.secrets.fromCalls((source) => {
    const { reads = [], writes = [] } = earlier.calls.get(source) ?? {};
    return [...reads, ...writes].some((path) => targets.has(spell(path)));
  });
  const distinct = new Map([...secrets, ...policy.restoredInto(id)].map((secret) => [secret.value, secret]));
  return { secrets: [...distinct.values()], paths: call.writes };
}

/** A name or an id stands in a heading, so it is made safe for one. */
const labelOf = (text: unknown, redact: Redactor): string | undefined =>
  typeof text === 'string' && text !== '' ? redact(text).text.slice(0, 200).toWellFormed() : undefined;

const ROLES = new Set(['system', 'user', 'assistant', 'tool']);

function saidIn(item: unknown, { redact }: Policy): Said[] {
  const label = (text: unknown) => labelOf(text, redact);
  return messagesIn(isRecord(item) ? item : { role: 'user', content: item }).map(
    ({ role, content, name, toolCalls = [], toolCallId }) => ({
      role: ROLES.has(role) ? role : 'user',
      // Its parts were scanned one by one, and what stands in fields that are the provider's own not at all.
      content: isRecord(item) && typeof item.content === 'string' ? content : redact(content).text,
      name: label(name),
      toolCallId: label(toolCallId),
      toolCalls: toolCalls.map((call) => ({
        id: label(call.id) ?? '',
        name: label(call.name) ?? '',
        arguments: call.arguments,
      })),
    }),
  );
}
