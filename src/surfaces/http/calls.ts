import { type Caller, DocketError, isRecord, memoize, tryParseJson } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import { jsonSchemaOf } from './json-schema.ts';
import { maxValuesFor, parseBody } from './limits.ts';
import type { RequestState } from './observation.ts';
import { recordProblem } from './problems.ts';
import { CUSTOM_RESPONSES, eventStream, type JsonAnswer, jsonAnswer } from './responses.ts';
import { allRoutes, type Route } from './routes.ts';

interface OperationCall {
  kind: 'operation';
  caller: Caller;
  operation: string;
  /** The unparsed body. When a route takes a body, its query string is ignored. */
  body: Uint8Array | undefined;
  query: Record<string, string>;
  parameters: Record<string, string>;
  idempotencyKey: string | undefined;
  grantSecret: string | undefined;
  ifNoneMatch: string | undefined;
  wantsEvents: boolean;
}

interface McpCall {
  kind: 'mcp';
  caller: Caller;
  body: Uint8Array;
  url: string;
  headers: [string, string][];
}

/** A request that has been authenticated and read, but not parsed. It is plain data, so any thread can answer it. */
export type Call = OperationCall | McpCall;

export type CallState = Pick<RequestState, 'requestId' | 'signal' | 'code' | 'cause'>;

/**
 * The limit on JSON values in an MCP message. It is low because the MCP library validates the whole message first, and
 * stores an issue for every invalid value.
 */
const MAX_MCP_VALUES = 50_000;

const ROUTES = new Map(allRoutes().map((route) => [route.operation.name, route]));

export function routeOf(operation: string): Route {
  const route = ROUTES.get(operation);
  if (!route) throw new Error(`The operation ${operation} has no route`);
  return route;
}

const fieldsOf = memoize(
  (operation: string) => jsonSchemaOf(routeOf(operation).operation.input, 'input').properties ?? {},
  ROUTES.size,
);

export const bufferOver = ({ buffer, byteOffset, byteLength }: Uint8Array): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

export const answerCall = (core: Core, call: Call, state: CallState): Promise<Response | JsonAnswer> =>
  call.kind === 'mcp' ? answerMcpCall(core, call, state) : answerOperation(core, call, state);

async function answerMcpCall(core: Core, { caller, body, url, headers }: McpCall, state: CallState) {
  const message = parseBody(bufferOver(body), MAX_MCP_VALUES);
  const { answerMcp } = await import('../mcp/http.ts');
  return answerMcp(core, caller, url, new Headers(headers), message, state.signal, (thrown) => {
    const { code, detail, hint } = recordProblem(state, thrown);
    return { code, message: detail, hint };
  });
}

async function answerOperation(core: Core, call: OperationCall, state: CallState): Promise<Response | JsonAnswer> {
  const { operation, status } = routeOf(call.operation);
  const input = inputOf(call, core.config.server.maxBodyBytes);
  const live = { signal: state.signal, grantSecret: call.grantSecret };
  const run = core.runAs(call.caller);
  if (operation.streams && call.wantsEvents) {
    return eventStream(
      (onText) => run(operation, input, { ...live, onText }),
      (error) => recordProblem(state, error),
    );
  }
  const result = await run(operation, input, live);
  return CUSTOM_RESPONSES[operation.name]?.answer(result as never, call.ifNoneMatch) ?? jsonAnswer(result, status);
}

function inputOf({ operation, body, query, parameters, idempotencyKey }: OperationCall, maxBodyBytes: number) {
  const fields = fieldsOf(operation);
  const given = body
    ? body.length > 0
      ? parseBody(bufferOver(body), maxValuesFor(maxBodyBytes))
      : {}
    : Object.fromEntries(
        Object.entries(query).map(([name, text]) => [name, coerceParameter(fields[name]?.type, text)]),
      );
  if (!isRecord(given)) throw new DocketError('invalid_input', 'The body must be a JSON object');
  return { ...(idempotencyKey && 'idempotencyKey' in fields && { idempotencyKey }), ...given, ...parameters };
}

/**
 * Converts a query parameter to its schema's type. A value that cannot be converted stays a string, so that validation
 * rejects it.
 */
function coerceParameter(type: unknown, text: string): unknown {
  if (type === 'array' || type === 'object') return tryParseJson(text) ?? (type === 'array' ? [text] : text);
  if (type === 'boolean' && /^(true|false)$/.test(text)) return text === 'true';
  return (type === 'integer' || type === 'number') && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}
