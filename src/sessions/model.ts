import * as z from 'zod';
import { limit, nameSchema, trustSchema, writtenTimeSchema } from '../base/index.ts';
import { sourceInputSchema, usedSourceSchema } from './used-sources.ts';

export const MAX_MESSAGE_BYTES = 1024 * 1024;
export const MAX_MESSAGES_PER_APPEND = 10_000;
export const MAX_TOOL_CALLS = 1000;

export const messageRoleSchema = z.enum(['system', 'user', 'assistant', 'tool']);

const toolCallSchema = z.strictObject({
  id: nameSchema,
  name: nameSchema,
  arguments: z.string().describe('JSON, as the model wrote it'),
});
export type MessageToolCall = z.infer<typeof toolCallSchema>;

export const messageInputSchema = z
  .strictObject({
    role: messageRoleSchema,
    content: z.string(),
    name: nameSchema.nullish().describe('The name of the speaker or the tool'),
    createdAt: writtenTimeSchema
      .optional()
      .describe("When the message was written. A UTC offset also determines the date in the user's time zone"),
    toolCalls: z.array(toolCallSchema).max(MAX_TOOL_CALLS).optional(),
    toolCallId: nameSchema.nullish(),
    usedSources: z.array(sourceInputSchema).max(10_000).optional(),
  })
  .refine(
    ({ content, toolCalls = [] }) =>
      Buffer.byteLength(content + toolCalls.map((call) => call.arguments).join('')) <= MAX_MESSAGE_BYTES,
    limit('is larger than 1 MiB'),
  )
  .refine(({ role, toolCalls }) => role === 'assistant' || !toolCalls?.length, 'only an assistant has toolCalls')
  .refine(({ role, toolCallId }) => role === 'tool' || !toolCallId, 'only a tool has a toolCallId');
export type MessageInput = z.input<typeof messageInputSchema>;

export interface NewMessage extends z.output<typeof messageInputSchema> {
  /** True for a result of one of Docket's own tools that contains nothing external. Callers cannot set this field. */
  isTrusted?: boolean;
  /** Marks the placeholder for a message that was erased and then sent again. Only Docket sets this field. */
  isTombstone?: boolean;
  /** The files in `usedSources` that the message's tool calls wrote or deleted. */
  changedFiles?: readonly string[] | undefined;
}

export const messageSchema = z.object({
  id: z.string().describe('SESSION:SEQ'),
  sessionId: z.string(),
  seq: z.int().describe('The number of the message in its session. Numbers start at 1 and have no gaps'),
  role: messageRoleSchema,
  name: z.string().nullable(),
  content: z.string(),
  toolCalls: z.array(toolCallSchema),
  toolCallId: z.string().nullable(),
  usedSources: z.array(usedSourceSchema),
  trust: trustSchema,
  createdAt: z.string(),
  localOnly: z.boolean().describe('Whether the message came from a packet that must stay on this machine'),
  erased: z.boolean(),
});
export type Message = z.infer<typeof messageSchema>;

export const messageId = (sessionId: string, seq: number): string => `${sessionId}:${seq}`;

export const speakerOf = ({ name, role }: Pick<Message, 'name' | 'role'>): string => name ?? role;

export const sessionSchema = z.object({
  id: z.string(),
  title: z.string().nullable(),
  project: z
    .string()
    .nullable()
    .describe('The project of the session. Its messages are recalled only for this project'),
  messages: z.int(),
  createdAt: z.string(),
  updatedAt: z.string(),
  closedAt: z.string().nullable(),
});
export type Session = z.infer<typeof sessionSchema>;

export const titleSchema = z.string().max(500);

export const projectSchema = z
  .string()
  .min(1, 'must not be empty')
  .max(4096)
  .regex(/^[^\p{Cc}\p{Cs}]+$/u, 'must be a folder');
