/** The variables that have an application's OpenTelemetry SDK send its spans to `endpoint`, soon and with content. */
export function exporterVariables(endpoint: string): Record<string, string> {
  return {
    OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    // An inherited one for a single signal would go before the general one, and take the content elsewhere.
    ...Object.fromEntries(
      ['TRACES', 'LOGS', 'METRICS'].flatMap((signal) => [
        [`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`, `${endpoint}/v1/${signal.toLowerCase()}`],
        [`OTEL_EXPORTER_OTLP_${signal}_PROTOCOL`, 'http/protobuf'],
      ]),
    ),
    OTEL_TRACES_SAMPLER: 'always_on',
    OTEL_BSP_SCHEDULE_DELAY: '100',
    OTEL_BSP_MAX_QUEUE_SIZE: '32768',
    // OpenInference writes a few attributes for each message of the history, and the default is 128.
    OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: '16384',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'SPAN_ONLY',
    ENABLE_SENSITIVE_DATA: 'true',
    ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS: 'true',
    TRACELOOP_TRACE_CONTENT: 'true',
  };
}
