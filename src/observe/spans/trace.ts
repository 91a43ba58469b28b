import type { OfferedTool } from '../../wire/model-apis/model-api.js';
import type { Part } from './messages.js';
import type { Span } from './span.js';

/** A rough count of bytes: of a span without its texts, and of a pointer. */
const SPAN_WEIGHT = 600;
const POINTER_WEIGHT = 8;
/** A text is kept as it came, as a key and normalized. */
const COPIES = 3;
const MOST_TOOLS_WHEN_CUT = 256;
const LONGEST_WHEN_CUT = 2000;

/** The spans of one trace id that have come so far. */
export class Trace {
  readonly spans = new Map<string, Span>();
  /** The parents that its spans name, and that have not come. */
  readonly missingParents = new Set<string>();
  weight = 0;
  /** Spans were left out to bound the memory. */
  isCut = false;
  /** Each step of an agent repeats the history and the tools, which are kept once. */
  readonly #shared = new Map<string, Part | OfferedTool[]>();
  readonly #toolsSinceCut = new Set<string>();

  constructor(readonly id: string) {}

  /** An exporter that retries sends a span twice. */
  add(span: Span): void {
    if (this.spans.has(span.id)) return;
    this.spans.set(span.id, span);
    this.missingParents.delete(span.id);
    if (span.parent !== '' && !this.spans.has(span.parent)) this.missingParents.add(span.parent);
    if (span.kind !== 'model') {
      this.weight += SPAN_WEIGHT + COPIES * JSON.stringify(span).length;
      return;
    }
    this.weight += SPAN_WEIGHT + span.name.length + (span.error?.length ?? 0);
    span.input = span.input?.map((part) => this.#share(part));
    span.output = span.output?.map((part) => this.#share(part));
    span.tools = this.#share(span.tools);
  }

  /** For when memory is short. One call of each tool is still kept, since it may be a forbidden one. */
  addIfNewTool(span: Span): void {
    this.isCut = true;
    if (span.kind !== 'tool' || this.#toolsSinceCut.size >= MOST_TOOLS_WHEN_CUT) return;
    const [tool, name] = [span.tool.slice(-LONGEST_WHEN_CUT), ''];
    if (this.#toolsSinceCut.has(tool)) return;
    this.#toolsSinceCut.add(tool);
    const small = <Value>(value: Value): Value | undefined =>
      (JSON.stringify(value)?.length ?? 0) <= LONGEST_WHEN_CUT ? value : undefined;
    const error = span.error === undefined ? undefined : (small(span.error) ?? '');
    const texts = {
      description: '',
      parameters: undefined,
      arguments: small(span.arguments),
      result: small(span.result),
    };
    this.add({ ...span, ...texts, tool, name, error, callId: '' });
  }

  #share<Value extends Part | OfferedTool[]>(value: Value): Value {
    const key = JSON.stringify(value);
    const known = this.#shared.get(key);
    this.weight += POINTER_WEIGHT + (known ? 0 : COPIES * key.length);
    if (!known) this.#shared.set(key, value);
    return (known ?? value) as Value;
  }
}
