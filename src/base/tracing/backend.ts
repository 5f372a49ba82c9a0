// This file is imported only when tracing is on, because loading OpenTelemetry takes time.
import type { IncomingHttpHeaders } from 'node:http';
import { type Context, context, defaultTextMapGetter, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import type { Config } from '../config/schema.ts';

export async function openBackend(config: Config) {
  const own = config.tracing && (await import('./otlp.ts')).providerFor(config, config.tracing);
  const propagator = new W3CTraceContextPropagator();
  return {
    api: { context, trace, SpanKind, SpanStatusCode },
    tracer: (own ?? trace).getTracer('docket'),
    extract: (base: Context, headers: IncomingHttpHeaders) => propagator.extract(base, headers, defaultTextMapGetter),
    // A failed shutdown is ignored. The exporter has already warned of it, and losing spans must not fail the program.
    close: async () => own?.shutdown().catch(() => {}),
  };
}
