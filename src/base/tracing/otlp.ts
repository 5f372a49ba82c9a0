import { ExportResultCode } from '@opentelemetry/core';
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { resourceFromAttributes } from '@opentelemetry/resources';
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  type ReadableSpan,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from '@opentelemetry/sdk-trace';
import { SECOND } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import { messageOf } from '../errors.ts';
import { outboundFetch } from '../outbound.ts';

type Settings = NonNullable<Config['tracing']>;

const TIMEOUT = 5 * SECOND;

export const providerFor = (config: Config, settings: Settings): TracerProvider =>
  new TracerProvider({
    resource: resourceFromAttributes({ 'service.name': settings.serviceName }),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(settings.sampleRatio) }),
    spanProcessors: [new BatchSpanProcessor({ exporter: exporterTo(config, settings) })],
  });

/**
 * Exports spans over OTLP. OpenTelemetry's own exporter would add headers from the environment, which may hold keys,
 * and would ignore `proxy`.
 */
function exporterTo(config: Config, { endpoint, headersEnv }: Settings): SpanExporter {
  const url = new URL(endpoint);
  if (url.pathname === '/') url.pathname = '/v1/traces';
  const post = async (spans: ReadableSpan[]) => {
    const headers = new Headers({ 'content-type': 'application/x-protobuf' });
    for (const [header, variable] of Object.entries(headersEnv)) {
      const value = process.env[variable]?.trim();
      // The value is checked here, because the error that `Headers` throws for an invalid value would quote it.
      if (!value || /[^ -~]/.test(value)) throw new Error(`the variable ${variable} is not set to one line of ASCII`);
      headers.set(header, value);
    }
    const body = new Uint8Array(ProtobufTraceSerializer.serializeRequest(spans) ?? []);
    const signal = AbortSignal.timeout(TIMEOUT);
    const response = await outboundFetch(config)(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
  };
  let isFailing = false;
  return {
    async export(spans, done) {
      const error = await post(spans).catch((failure: Error) => failure);
      if (error && !isFailing)
        process.emitWarning(
          `Docket cannot send spans to ${url.origin}, and drops them: ${messageOf(error.cause ?? error)}`,
        );
      isFailing = Boolean(error);
      done({ code: error ? ExportResultCode.FAILED : ExportResultCode.SUCCESS });
    },
    async shutdown() {},
  };
}
