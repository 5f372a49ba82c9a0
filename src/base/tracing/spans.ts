// Spans are created only inside a scope, which `Tracing.run` opens at each entry point. Outside a scope, these
// functions do nothing and load nothing. An attribute may be an id, a name or a count, but never a user's text or an
// error's message.
import { AsyncLocalStorage } from 'node:async_hooks';
import type * as Api from '@opentelemetry/api';
import { toDocketError } from '../errors.ts';

export const PACKET_ID = 'docket.packet.id';

export interface SpanStart {
  name: string;
  kind?: 'CLIENT' | 'SERVER';
  attributes: Api.Attributes;
  /**
   * Delays ending the span's children until it ends, so that they get the packet's id, which did not exist while they
   * ran.
   */
  sharesPacketId?: boolean;
}

export interface TraceSpan {
  set(attributes: Api.Attributes): void;
  rename(name: string): void;
  /** Marks the span as failed. `type` is an error's code, or another fixed word. */
  fail(type: string): void;
  end(): void;
}

/** The tracing state that an asynchronous call chain carries with it. */
export interface TraceScope {
  api: Pick<typeof Api, 'context' | 'trace' | 'SpanKind' | 'SpanStatusCode'>;
  tracer: Api.Tracer;
  context: Api.Context;
  /** The spans that wait for their packet's id, each with the time at which it ended, or NaN while it runs. */
  held?: Map<Api.Span, number> | undefined;
}

export const scopes = new AsyncLocalStorage<TraceScope>();

const NO_SPAN: TraceSpan = { set() {}, rename() {}, fail() {}, end() {} };

/**
 * Runs work in a scope. The scope's span also becomes active for the host's instrumentation, whose spans then nest in
 * it.
 */
export const inScope = <Result>(scope: TraceScope, work: () => Result): Result =>
  scope.api.context.with(scope.context, () => scopes.run(scope, work));

function open(scope: TraceScope, { name, kind, attributes, sharesPacketId }: SpanStart): [TraceSpan, TraceScope] {
  const { api, tracer, context, held } = scope;
  const opened = tracer.startSpan(name, { kind: api.SpanKind[kind ?? 'INTERNAL'], attributes }, context);
  const children = sharesPacketId ? new Map<Api.Span, number>() : undefined;
  const inner: TraceScope = { ...scope, context: api.trace.setSpan(context, opened), held: children ?? held };
  let packetId: Api.AttributeValue | undefined;
  if (!sharesPacketId && !attributes[PACKET_ID]) held?.set(opened, Number.NaN);
  const span: TraceSpan = {
    set(more) {
      packetId ??= more[PACKET_ID];
      opened.setAttributes(more);
    },
    rename: (newName) => void opened.updateName(newName),
    fail: (type) => void opened.setAttribute('error.type', type).setStatus({ code: api.SpanStatusCode.ERROR }),
    end() {
      for (const [child, endedAt] of children ?? []) {
        child.setAttributes({ [PACKET_ID]: packetId });
        if (!Number.isNaN(endedAt)) child.end(endedAt);
      }
      children?.clear();
      // A child that outlives its parent, as when another source has failed, is no longer held.
      if (held?.has(opened)) held.set(opened, performance.now());
      else opened.end();
    },
  };
  return [span, inner];
}

/** Starts a span that the caller must end. */
export function startSpan(start: SpanStart): TraceSpan {
  const scope = scopes.getStore();
  return scope ? open(scope, start)[0] : NO_SPAN;
}

/** Runs some work in a span, which becomes the parent of the spans that the work starts. */
export async function inSpan<Result>(start: SpanStart, work: (span: TraceSpan) => Promise<Result>): Promise<Result> {
  const scope = scopes.getStore();
  if (!scope) return work(NO_SPAN);
  const [span, inner] = open(scope, start);
  try {
    return await inScope(inner, () => work(span));
  } catch (error) {
    span.fail(toDocketError(error).code);
    throw error;
  } finally {
    span.end();
  }
}

/** Returns the headers with which `Tracing.run` continues the current trace on another thread. */
export function traceHeaders(): Record<string, string | undefined> {
  const scope = scopes.getStore();
  const span = scope?.api.trace.getSpanContext(scope.context);
  if (!span) return {};
  const flags = span.traceFlags.toString(16).padStart(2, '0');
  return { traceparent: `00-${span.traceId}-${span.spanId}-${flags}`, tracestate: span.traceState?.serialize() };
}

/** Describes a span by the GenAI conventions, whose names consist of the operation and its subject. */
export const genAiSpan = (operation: string, subject: string | undefined, attributes: Api.Attributes): SpanStart => ({
  name: subject ? `${operation} ${subject}` : operation,
  attributes: { 'gen_ai.operation.name': operation, ...attributes },
});

export const retrievalSpan = (source: string): SpanStart =>
  genAiSpan('retrieval', source, { 'gen_ai.data_source.id': source });

export const memorySpan = (operation: string, profile: string): SpanStart =>
  genAiSpan(operation, undefined, { 'gen_ai.memory.store.id': profile });
