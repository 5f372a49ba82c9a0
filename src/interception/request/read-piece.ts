import { applySplices, DocketError, tryParseJson } from '../../base/index.ts';
import type { MessageInput } from '../../sessions/index.ts';
import { type InspectedCall, inspectCall } from '../inspect-call.ts';
import type { InterceptionPolicy } from '../policy.ts';
import type { ProviderProtocol } from '../protocols/protocol.ts';
import {
  type RecordedMessage,
  type RecordingOptions,
  type RequestTurn,
  settingTurnOf,
  turnOf,
} from '../records/turn.ts';
import type { HeldSecret } from '../secrets/known-secrets.ts';
import type { Withheld } from '../withholding.ts';
import type { ResultIdentity } from './call-history.ts';
import { fieldsIn, type RequestField } from './fields.ts';
import { FieldMasker, type MaskingContext } from './mask-fields.ts';
import { notJson, type RequestPiece } from './split-request.ts';

/** A tool call or a tool result in a piece. */
export type ToolStep = { id: string | undefined; call: InspectedCall } | ResultIdentity;

/** The result of applying policy to one piece of a request. */
export interface PieceResult {
  /** The masked JSON to send, or undefined if the piece is unchanged. */
  masked: string | undefined;
  secrets: HeldSecret[];
  unscanned: number;
  binaries: number;
  withheld: Withheld[];
  turns: RequestTurn[];
}

export interface ParsedPiece {
  text: string;
  value: unknown;
  fields: RequestField[];
}

const ROLES = new Set(['system', 'user', 'assistant', 'tool']);
const MAX_LABEL_LENGTH = 200;
/** Matches the id of a process that is still running, which Codex and Claude Code print near the start of a result. */
const STARTED_PROCESS = /\b(?:session|cell|with)[ _]id\W{1,4}([\w-]+)/i;
const PROCESS_ID_SEARCH_LENGTH = 400;

export function parsePiece(text: string, { field }: RequestPiece, protocol: ProviderProtocol): ParsedPiece {
  const value = tryParseJson(text);
  if (value === undefined) throw notJson();
  const isInput = field === 'input' || field === 'prompt';
  if (isInput && Array.isArray(value) && value.flat().some((item) => typeof item === 'number'))
    throw new DocketError('forbidden', 'Token ids cannot be scanned for secrets', { hint: 'Send the text instead.' });
  return { text, value, fields: fieldsIn(text, field, protocol) };
}

/** Returns the working directory of the agent's shell after these steps. */
export const folderAfter = (steps: readonly ToolStep[], before: string): string =>
  steps.reduce((folder, step) => ('call' in step && step.call.movesTo) || folder, before);

/** Lists the calls and results of a piece. Calls are read before they are masked, since a masked path matches no rule. */
export async function stepsIn(
  { text, fields }: Omit<ParsedPiece, 'value'>,
  policy: InterceptionPolicy,
  folder = '.',
): Promise<ToolStep[]> {
  const steps: ToolStep[] = [];
  for (const field of fields) {
    if (field.kind === 'call')
      steps.push({ id: field.id, call: await inspectCall(policy, field, folderAfter(steps, folder)) });
    else if (field.kind === 'request')
      steps.push(...(await stepsIn({ text: field.json, fields: field.fields }, policy)));
    else if (field.kind === 'result') {
      const { start = 0, end = 0 } = field.outputs[0]?.node ?? {};
      const opening = text.slice(start, Math.min(end, start + PROCESS_ID_SEARCH_LENGTH));
      steps.push({ id: field.id, name: field.name, startedProcess: STARTED_PROCESS.exec(opening)?.[1] });
    }
  }
  return steps;
}

export interface PieceContext extends MaskingContext {
  policy: InterceptionPolicy;
  recording: RecordingOptions;
  protocol: ProviderProtocol;
  /** Whether the piece is the system prompt, part of the history, or neither. */
  holds: 'system' | 'history' | undefined;
  steps: readonly ToolStep[];
}

export function readPiece(
  { text, value, fields }: ParsedPiece,
  { field }: RequestPiece,
  context: PieceContext,
): PieceResult {
  const { policy, recording, protocol, holds } = context;
  const masker = new FieldMasker(policy, context);
  const splices = masker.mask(fields);
  const masked = splices.length > 0 ? applySplices(text, splices) : undefined;
  const sent: unknown = masked === undefined ? value : JSON.parse(masked);
  const messages = holds && sent !== null ? protocol.messagesIn(sent, holds === 'system') : [];
  const { secrets, unscanned, binaries, withheld } = masker;
  return {
    masked,
    secrets,
    unscanned,
    binaries,
    withheld,
    turns: field === 'tools' ? [settingTurnOf(recording, 'tools', masked ?? text)] : turnsOf(messages, fields, context),
  };
}

function turnsOf(
  messages: MessageInput[],
  fields: RequestField[],
  { policy, recording, steps, calls }: PieceContext,
): RequestTurn[] {
  const { redact, nameOf, settings } = policy;
  // Names and ids appear in headings, so they are redacted and shortened.
  const labelOf = (text: unknown) =>
    typeof text === 'string' && text !== '' ? redact(text).text.slice(0, MAX_LABEL_LENGTH).toWellFormed() : undefined;
  const isScanned = (text: string) => holdsText(fields, text);
  const answered = calls.filter((_, at) => steps[at] && !('call' in steps[at]));
  return messages.map(({ role, content, name, toolCalls = [], toolCallId }) => {
    const call = role === 'tool' ? answered.shift() : undefined;
    const message: RecordedMessage = {
      role: ROLES.has(role) ? role : 'user',
      // A text that was joined from several parts is redacted here, because it may include provider fields that were
      // not scanned.
      content: isScanned(content) ? content : redact(content).text,
      name: labelOf(call?.name ?? name),
      toolCallId: labelOf(toolCallId),
      toolCalls: toolCalls.map(({ id, name: tool, arguments: args }) => ({
        id: labelOf(id) ?? '',
        name: labelOf(tool) ?? '',
        arguments: args,
      })),
    };
    const files = call && (!call.withheld || settings.observe) ? call.reads : [];
    return turnOf(
      recording,
      message,
      files.map((path) => redact(nameOf(path)).text),
    );
  });
}

/** Checks whether one of the fields is exactly this text, which means that it was scanned and needed no masking. */
const holdsText = (fields: readonly RequestField[], text: string): boolean =>
  fields.some((field) =>
    field.kind === 'result'
      ? field.outputs.some((output) => holdsText(output.fields, text))
      : field.kind === 'text' && field.node.text === text,
  );
