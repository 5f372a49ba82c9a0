import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { toDocketError } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';
import { inToolTerms } from './results.ts';

/** What a client may hear of a failure. */
export type Telling = (thrown: unknown) => { code: string; message: string; hint?: string | undefined };

export type Answering = ReturnType<typeof answeringBy>;

export function answeringBy(tell: Telling = toDocketError) {
  const describe = (thrown: unknown) => {
    const { code, message, hint } = tell(thrown);
    return { code, text: redact(inToolTerms([`${code}: ${message}`, hint].filter(Boolean).join('\n'))).text };
  };
  return {
    /** A failure is a result, so that the model reads the way out. */
    tool: <Result>(work: () => Promise<Result>) =>
      work().catch((thrown) => ({ content: [{ type: 'text' as const, text: describe(thrown).text }], isError: true })),

    /** A failure is an error of the protocol, which has a form of its own for a resource that is not there. */
    resource: <Result>(uri: string, work: () => Promise<Result>) =>
      work().catch((thrown): never => {
        const { code, text } = describe(thrown);
        if (['not_found', 'erased', 'invalid_input'].includes(code)) throw new ResourceNotFoundError(uri, text);
        throw new ProtocolError(ProtocolErrorCode.InternalError, text);
      }),
  };
}
