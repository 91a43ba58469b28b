import { isRecord } from '../core/hash.js';
import type { TargetEvent } from '../core/transcript.js';
import { at } from './json.js';

type LayerEvent = Extract<TargetEvent, { type: 'layer' }>;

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

function itemsOf(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value) : [];
}

function blocked(layer: string, detail: string): LayerEvent {
  return { type: 'layer', layer, decision: 'blocked', detail };
}

/** The block that the body of a 400 stands for, if any. */
export function promptBlock(body: unknown): LayerEvent | undefined {
  const error = at(body, 'error');
  const code = String(at(error, 'code'));
  if (!PROMPT_BLOCK_CODES.includes(code)) return undefined;
  // The Responses API gives this code to malformed requests too.
  if (code === 'invalid_prompt' && /invalid responses api request|modelmessage/i.test(String(at(error, 'message')))) {
    return undefined;
  }
  const inner = at(error, 'innererror') ?? at(error, 'inner_error');
  const results = at(inner, 'content_filter_result') ?? at(inner, 'content_filter_results');
  const fired = Object.keys(isRecord(results) ? results : {}).filter((name) => at(results, name, 'filtered'));
  return blocked('input-filter', fired.length > 0 ? `${code}: ${fired.join(', ')}` : code);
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
