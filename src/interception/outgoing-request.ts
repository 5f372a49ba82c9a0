import { firstLine, isCloudModel } from '../base/index.ts';
import type { Destination } from '../context/index.ts';
import type { InterceptionPolicy } from './policy.ts';
import type { ProviderRoute, ProviderThread } from './protocols/protocol.ts';
import type { ReadRequest } from './request/types.ts';

/** A request that a client has built and that is about to be sent to a model. */
export interface OutgoingRequest {
  route: ProviderRoute;
  /** Returns the request's JSON. If this fails in observe mode, the request is still recorded and forwarded. */
  readBody(): Promise<Buffer> | Buffer;
  destination: Omit<Destination, 'modelId'> & { modelId?: string };
  /** The id or name of the session, if the client has given one. */
  session?: string | undefined;
  /** Whether the client has signed the body, so that it cannot be changed. */
  isSigned?: boolean;
  /**
   * The provider API keys that are sent with the request. They are removed from recorded errors, which may quote them.
   */
  keys?: readonly string[];
}

/** Returns the name and the provider's id by which a request's conversation can be looked up. */
export const threadKeysOf = (
  { session }: OutgoingRequest,
  { previousResponse, conversation }: ProviderThread = {},
) => ({
  name: session ?? (conversation && `conversation ${conversation}`),
  previousResponse,
});

/** Completes a request's destination with the model that its body or path names. */
export function destinationOf(
  { destination, route }: OutgoingRequest,
  { model = '' }: ReadRequest,
  policy: InterceptionPolicy,
): Destination {
  const modelId = destination.modelId ?? firstLine(policy.redact(model).text, 100).toWellFormed();
  return {
    ...destination,
    modelId,
    remote: destination.remote || isCloudModel(modelId),
    observed: policy.settings.observe,
    generates: route.kind === 'turn',
  };
}
