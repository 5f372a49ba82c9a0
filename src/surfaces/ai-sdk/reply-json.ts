import { messageOf } from '../../base/index.ts';
import type { InterceptedReply, ReplyEvent } from '../../interception/index.ts';

/** A part of a result or of a stream, in the AI SDK's specifications 3 and 4. */
export interface SdkPart {
  type: string;
  error?: unknown;
}

export interface GenerateResult {
  content: SdkPart[];
  usage?: unknown;
  finishReason?: unknown;
}

/**
 * Policy reads only these parts, which are plain JSON. Other parts may hold bytes, dates or errors, and are passed
 * through unchanged.
 */
const REVIEWED = /^(text(-delta|-end)?|tool-call|tool-input-\w+|finish)$/;

export function eventOf(part: SdkPart): ReplyEvent<SdkPart> {
  const { type } = part;
  const json = type === 'error' ? { type, error: messageOf(part.error) } : REVIEWED.test(type) ? part : { type };
  return { data: JSON.stringify(json), original: part, rewrite: JSON.parse };
}

export async function reviewedResult<Result extends GenerateResult>(
  result: Result,
  reply: InterceptedReply<SdkPart>,
): Promise<Result> {
  const { content, usage, finishReason } = result;
  const json = JSON.stringify({
    content: content.map((part) => (REVIEWED.test(part.type) ? part : {})),
    usage,
    finishReason,
  });
  const passed = await reply.whole(json);
  if (passed === json) return result;
  const reviewed: GenerateResult = JSON.parse(passed);
  return {
    ...result,
    finishReason: reviewed.finishReason,
    content: content.map((part, at) => (REVIEWED.test(part.type) ? reviewed.content[at] : part)),
  };
}
