import type * as z from 'zod';
import type { Caller, Role } from './caller.ts';
import { DocketError, toDocketError } from './errors.ts';
import type { Live } from './live.ts';
import { validate } from './validate.ts';

/** The one declaration of something that a caller can do. Every surface goes through it. */
export interface Operation<Services, Input extends z.ZodType, Output extends z.ZodType> {
  name: string;
  summary: string;
  /** The least role that may call it. */
  role: Role;
  /** Its result holds stored text, whose trust rubs off on an agent that reads it. */
  reveals?: true;
  /** It calls `onText`. */
  streams?: true | undefined;
  /** It can write files or run commands. */
  acts?: true | undefined;
  input: Input;
  output: Output;
  handle(services: Services, caller: Caller, input: z.output<Input>, live: Live): Promise<z.output<Output>>;
}

/** Returns the function that declares operations over the given services. */
export function operationsOver<Services>() {
  return <Input extends z.ZodType, Output extends z.ZodType>(operation: Operation<Services, Input, Output>) =>
    operation;
}

/** Runs an operation for the caller that the function was made for. */
export type Run<Services> = <Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Services, Input, Output>,
  input: z.input<Input>,
  live?: Live,
) => Promise<z.output<Output>>;

const RANK: Record<Role, number> = { agent: 0, system: 1, owner: 2 };

/** Hears of each result that reveals stored text, before the caller gets it. */
export type Witness = (caller: Caller, operation: string, result: unknown) => Promise<void>;

export function runner<Services>(services: Services, nextCaller: () => Caller, witness: Witness): Run<Services> {
  return async (operation, input, live = {}) => {
    const caller = nextCaller();
    if (RANK[caller.role] < RANK[operation.role]) {
      const message = `${operation.name} needs the role ${operation.role}, and this caller has the role ${caller.role}`;
      throw new DocketError('forbidden', message);
    }
    try {
      const checked = validate(operation.input, input, { what: `input to ${operation.name}` });
      const result = await operation.handle(services, caller, checked, live);
      if (operation.reveals) await witness(caller, operation.name, result);
      return result;
    } catch (error) {
      throw toDocketError(error);
    }
  };
}
