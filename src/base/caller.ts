import * as z from 'zod';
import { nameSchema, newId } from './ids.ts';
import { validate } from './validate.ts';

export const roleSchema = z.enum(['owner', 'agent', 'system', 'auditor']);
export type Role = z.infer<typeof roleSchema>;

const callerSchema = z.strictObject({
  profile: nameSchema,
  role: roleSchema,
  actor: nameSchema.optional(),
  sessionId: nameSchema.optional(),
  requestId: nameSchema.optional(),
  surface: nameSchema.optional(),
  remote: z.boolean().optional(),
  metadata: z.record(nameSchema, z.union([z.string().max(2000), z.number(), z.boolean()])).optional(),
});
export type CallerInput = z.input<typeof callerSchema>;

/** The identity on whose behalf one operation runs, and where the call came from. */
export interface Caller {
  readonly profile: string;
  readonly role: Role;
  readonly actor: string;
  readonly sessionId: string | null;
  readonly requestId: string;
  readonly surface: string;
  /** Whether the results may leave the machine. A remote caller gets no localOnly content. */
  readonly remote: boolean;
  /**
   * The API key that authenticated the call. A caller without a key runs on this machine and counts as the operator.
   */
  readonly key?: { id: string; name: string; role: Role; prefix: string | null } | undefined;
  readonly metadata: Readonly<Record<string, string | number | boolean>>;
}

/** Validates the input once, and returns a function that creates a `Caller` for each operation. */
export function callerFactory(input: CallerInput): () => Caller {
  const given = validate(callerSchema, input, { what: 'caller' });
  return () => ({
    profile: given.profile.normalize('NFC'),
    role: given.role,
    actor: given.actor ?? given.role,
    sessionId: given.sessionId ?? null,
    requestId: given.requestId ?? newId(),
    surface: given.surface ?? 'library',
    remote: given.remote ?? false,
    metadata: given.metadata ?? {},
  });
}
