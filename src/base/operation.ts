import type * as z from 'zod';
import type { Caller, Role } from './caller.ts';
import { DocketError, toDocketError } from './errors.ts';
import { validate } from './validate.ts';

/** The one declaration of something that a caller can do. Every surface goes through it. */
export interface Operation<Services, Input extends z.ZodType, Output extends z.ZodType> {
  name: string;
  summary: string;
  /** The least role that may call it. */
  role: Role;
  input: Input;
  output: Output;
  handle(services: Services, caller: Caller, input: z.output<Input>): Promise<z.output<Output>>;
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
) => Promise<z.output<Output>>;

const RANK: Record<Role, number> = { agent: 0, system: 1, owner: 2 };

export function runner<Services>(services: Services, nextCaller: () => Caller): Run<Services> {
  return async (operation, input) => {
    const caller = nextCaller();
    if (RANK[caller.role] < RANK[operation.role]) {
      const message = `${operation.name} needs the role ${operation.role}, and this caller has the role ${caller.role}`;
      throw new DocketError('forbidden', message);
    }
    try {
      const checked = validate(operation.input, input, { what: `input to ${operation.name}` });
      return await operation.handle(services, caller, checked);
    } catch (error) {
      throw toDocketError(error);
    }
  };
}
