export { type CallOptions, MODEL_OPERATIONS, type ModelInfo, type ModelsApi, modelsApi } from './operations.ts';
export { listServedModels } from './probe.ts';
export { apiKeyOf, type Endpoint } from './provider.ts';
export { codeIn, jsonIn, unusable, wholeText } from './replies.ts';
export { type ModelServices, type Reply, replySchema, type Sending, send } from './send.ts';
export type { TextStream } from './text-stream.ts';
