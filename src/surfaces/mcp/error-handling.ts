import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { toDocketError } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';
import { inToolTerms } from './results.ts';

/** Converts an error to the code, message and hint that a client is allowed to see. */
export type ErrorDescriber = (thrown: unknown) => { code: string; message: string; hint?: string | undefined };

export type ErrorHandling = ReturnType<typeof errorHandling>;

/** Creates the wrappers that turn errors in tools and resources into MCP responses, with secrets masked. */
export function errorHandling(describeError: ErrorDescriber = toDocketError) {
  const describe = (thrown: unknown) => {
    const { code, message, hint } = describeError(thrown);
    return { code, text: redact(inToolTerms([`${code}: ${message}`, hint].filter(Boolean).join('\n'))).text };
  };
  return {
    /** Returns a tool's error as its result, so that the model can read the hint. */
    tool: <Result>(work: () => Promise<Result>) =>
      work().catch((thrown) => ({ content: [{ type: 'text' as const, text: describe(thrown).text }], isError: true })),

    /** Throws a resource's error as a protocol error. MCP has a specific one for a missing resource. */
    resource: <Result>(uri: string, work: () => Promise<Result>) =>
      work().catch((thrown): never => {
        const { code, text } = describe(thrown);
        if (['not_found', 'erased', 'invalid_input'].includes(code)) throw new ResourceNotFoundError(uri, text);
        throw new ProtocolError(ProtocolErrorCode.InternalError, text);
      }),
  };
}
