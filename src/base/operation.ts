import type * as z from 'zod';
import type { Caller, Role } from './caller.ts';
import { DocketError, toDocketError } from './errors.ts';
import type { Live } from './live.ts';
import { inOperationSpan } from './tracing/operation-spans.ts';
import type { Tracing } from './tracing/tracing.ts';
import { validate } from './validate.ts';

/** The one declaration of something that a caller can do. Every surface goes through it. */
export interface Operation<Services, Input extends z.ZodType, Output extends z.ZodType> {
  name: string;
  summary: string;
  /** The least role that may call it. */
  role: Role;
  /** It changes nothing, so an auditor may call it. */
  readOnly?: true;
  /** It shows nothing of a profile's content, so an auditor's call of it is not recorded. */
  unaudited?: true;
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

/** Any operation, for code that goes over all of them. */
export type AnyOperation<Services> = Operation<Services, z.ZodType, z.ZodType>;

const RANK: Record<Role, number> = { auditor: -1, agent: 0, system: 1, owner: 2 };

/** What stands around every operation, whichever surface it is called from. */
export interface Doorkeeper {
  /** Refuses the call, or gives the input to go on with. */
  admit<Input>(
    caller: Caller,
    operation: Pick<AnyOperation<never>, 'name' | 'acts' | 'unaudited'>,
    input: Input,
  ): Promise<Input>;
  /** Hears of each result that reveals stored text, before the caller gets it. */
  witness: Witness;
}

export type Witness = (caller: Caller, operation: string, result: unknown) => Promise<void>;

export function assertRole({ role }: Caller, operation: Pick<AnyOperation<never>, 'name' | 'role' | 'readOnly'>): void {
  if (RANK[role] >= RANK[operation.role] || (role === 'auditor' && operation.readOnly)) return;
  throw new DocketError(
    'forbidden',
    `${operation.name} needs the role ${operation.role}, and this caller has the role ${role}`,
  );
}

export function runner<Services>(
  services: Services,
  nextCaller: () => Caller,
  { admit, witness }: Doorkeeper,
  tracing?: Tracing,
): Run<Services> {
  return async (operation, input, live = {}) => {
    const caller = nextCaller();
    assertRole(caller, operation);
    try {
      const checked = validate(operation.input, input, { what: `input to ${operation.name}` });
      const admitted = await admit(caller, operation, checked);
      const handle = () =>
        inOperationSpan(operation.name, caller, () => operation.handle(services, caller, admitted, live));
      const result = await (tracing ? tracing.run(handle) : handle());
      if (operation.reveals) await witness(caller, operation.name, result);
      return result;
    } catch (error) {
      throw toDocketError(error);
    }
  };
}
