import type * as z from 'zod';
import type { Caller, Role } from './caller.ts';
import { DocketError, toDocketError } from './errors.ts';
import type { Live } from './live.ts';
import { inOperationSpan } from './tracing/operation-spans.ts';
import type { Tracing } from './tracing/tracing.ts';
import { validate } from './validate.ts';

/** Declares something that a caller can do. The library, the HTTP routes and the MCP tools all derive from it. */
export interface Operation<Services, Input extends z.ZodType, Output extends z.ZodType> {
  name: string;
  summary: string;
  /** The lowest role that may call the operation. */
  role: Role;
  /** Set if the operation changes nothing, so that an auditor may call it. */
  readOnly?: true;
  /** Set if the operation shows none of a profile's content, so that an auditor's calls need not be recorded. */
  unaudited?: true;
  /** Set if the result holds stored text. An agent that reads such text inherits its trust level. */
  reveals?: true;
  /** Set if the operation calls `onText`. */
  streams?: true | undefined;
  /** Set if the operation can write files or run commands. */
  acts?: true | undefined;
  input: Input;
  output: Output;
  handle(services: Services, caller: Caller, input: z.output<Input>, live: Live): Promise<z.output<Output>>;
}

/** Returns an identity function that infers the types of an operation which uses the given services. */
export function operationFactory<Services>() {
  return <Input extends z.ZodType, Output extends z.ZodType>(operation: Operation<Services, Input, Output>) =>
    operation;
}

/** A function that runs operations on behalf of one caller. */
export type RunOperation<Services> = <Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Services, Input, Output>,
  input: z.input<Input>,
  live?: Live,
) => Promise<z.output<Output>>;

/** An operation with any input and output, for code that iterates over all operations. */
export type AnyOperation<Services> = Operation<Services, z.ZodType, z.ZodType>;

const RANK: Record<Role, number> = { auditor: -1, agent: 0, system: 1, owner: 2 };

/** The checks that run before and after every operation, whichever surface calls it. */
export interface OperationHooks {
  /** Runs before the handler. Throws to refuse the call, or returns the input that the handler gets. */
  admit<Input>(
    caller: Caller,
    operation: Pick<AnyOperation<never>, 'name' | 'acts' | 'unaudited'>,
    input: Input,
  ): Promise<Input>;
  /** Receives each result that holds stored text, before the caller does. */
  witness: ReadRecorder;
}

export type ReadRecorder = (caller: Caller, operation: string, result: unknown) => Promise<void>;

/** Throws `forbidden` unless the caller's role may call the operation. */
export function assertRole({ role }: Caller, operation: Pick<AnyOperation<never>, 'name' | 'role' | 'readOnly'>): void {
  if (RANK[role] >= RANK[operation.role] || (role === 'auditor' && operation.readOnly)) return;
  throw new DocketError(
    'forbidden',
    `${operation.name} needs the role ${operation.role}, and this caller has the role ${role}`,
  );
}

/** Returns the function that runs operations: it checks the role, validates the input and calls the handler. */
export function operationRunner<Services>(
  services: Services,
  nextCaller: () => Caller,
  { admit, witness }: OperationHooks,
  tracing?: Tracing,
): RunOperation<Services> {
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
