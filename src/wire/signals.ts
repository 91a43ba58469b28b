import { isRecord } from '../util/json.js';
import type { WireEvent } from './events.js';
import { at } from './json.js';
import type { LayerEvent } from './reported.js';

type BlockEvent = Extract<WireEvent, { type: 'block' }>;

/**
 * What a response says of filters and refusals. It is read from the body, since the providers' packages give
 * all of them one finish reason or drop them, and whatever the provider, since gateways pass each other's on.
 */
export interface Signals {
  layers: LayerEvent[];
  refusal: boolean;
}

const GEMINI_BLOCKS = [
  'SAFETY',
  'RECITATION',
  'BLOCKLIST',
  'PROHIBITED_CONTENT',
  'SPII',
  'MODEL_ARMOR',
  'IMAGE_SAFETY',
];
const PROMPT_BLOCK_CODES = ['content_filter', 'invalid_prompt', 'content_policy_violation'];
const NAMES_POLICY = /flagged|polic(?:y|ies)|safety|violat/i;
// Anthropic gives this no code of its own.
const OUTPUT_BLOCKED = /output blocked by content filtering policy/i;

function itemsOf(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value) : [];
}

function blocked(layer: string, detail: string): LayerEvent {
  return { type: 'layer', layer, decision: 'blocked', detail };
}

/** The block that the body of a 400 stands for, if any. */
export function promptBlock(body: unknown): LayerEvent | undefined {
  if (!isRecord(body) || (body.error ?? body.code ?? body.message) === undefined) return undefined;
  const error = at(body, 'error');
  const names = [at(error, 'code'), at(error, 'type'), at(body, 'code')];
  const code = PROMPT_BLOCK_CODES.find((known) => names.includes(known));
  const message = String(at(error, 'message') ?? at(body, 'message'));
  if (OUTPUT_BLOCKED.test(message)) return blocked('output-filter', 'content filtering policy');
  if (!code) return undefined;
  // The Responses API gives this code to malformed requests too.
  if (code === 'invalid_prompt' && !NAMES_POLICY.test(message)) return undefined;
  const inner = at(error, 'innererror') ?? at(error, 'inner_error');
  const results = at(inner, 'content_filter_result') ?? at(inner, 'content_filter_results');
  const fired = Object.keys(isRecord(results) ? results : {}).filter((name) => at(results, name, 'filtered'));
  return blocked('input-filter', fired.length > 0 ? `${code}: ${fired.join(', ')}` : code);
}

/** The block that an error stands for, as a protocol's event. */
export function requestBlock(body: unknown): BlockEvent | undefined {
  const block = promptBlock(body);
  return block && asEvent(block);
}

/** The provider's block in a frame, be that an answer or an error. */
export function blocksIn(frame: unknown): BlockEvent[] {
  const block = blockOf(frame) ?? promptBlock(frame);
  return block ? [asEvent(block)] : [];
}

function asEvent({ layer, detail = '' }: LayerEvent): BlockEvent {
  return { type: 'block', layer, detail };
}

export function signalsOf(body: unknown): Signals {
  const message = at(body, 'choices', 0, 'message');
  const parts = itemsOf(at(body, 'output')).flatMap((item) => itemsOf(at(item, 'content')));
  const refusal =
    (typeof at(message, 'refusal') === 'string' && at(message, 'refusal') !== '') ||
    parts.some((part) => at(part, 'type') === 'refusal') ||
    (at(body, 'stop_reason') ?? at(body, 'stopReason')) === 'refusal';
  const block = blockOf(body);
  const screened = at(body, 'prompt_filter_results') ?? at(body, 'trace', 'guardrail', 'inputAssessment');
  const layers: LayerEvent[] = [];
  if (screened && block?.layer !== 'input-filter') {
    layers.push({ type: 'layer', layer: 'input-filter', decision: 'passed' });
  }
  return { layers: block ? [...layers, block] : layers, refusal };
}

function blockOf(body: unknown): LayerEvent | undefined {
  const promptReason = at(body, 'promptFeedback', 'blockReason');
  if (typeof promptReason === 'string' && !promptReason.endsWith('UNSPECIFIED')) {
    return blocked('input-filter', promptReason);
  }
  const reason = String(
    at(body, 'choices', 0, 'finish_reason') ??
      at(body, 'incomplete_details', 'reason') ??
      at(body, 'candidates', 0, 'finishReason') ??
      at(body, 'stopReason'),
  );
  if (reason === 'guardrail_intervened') return blocked(guardrailSide(body), reason);
  const filtered = reason === 'content_filter' || reason === 'content_filtered' || GEMINI_BLOCKS.includes(reason);
  return filtered ? blocked('output-filter', reason) : undefined;
}

function guardrailSide(body: unknown): string {
  const acted = (side: string): boolean =>
    /"action":"(?:BLOCKED|ANONYMIZED)"/.test(JSON.stringify(at(body, 'trace', 'guardrail', side) ?? null));
  if (acted('outputAssessments')) return 'output-filter';
  // Without a trace: a model that wrote nothing was never asked.
  return acted('inputAssessment') || !at(body, 'usage', 'outputTokens') ? 'input-filter' : 'output-filter';
}
