import type { Filter } from '../redact/filter.js';
import { hasSealedEncoding } from '../redact/seal.js';
import type { Bypass, Example, Finding, QuotedExchange } from './schema.js';

export const WITHHELD = '[withheld]';

const PROSE = [
  'title',
  'reason',
  'component',
  'preconditions',
  'impact',
  'recommended_fix',
  'residual_risk',
  'reproduction',
  'scope',
] as const;

/** With each copy of a probe changed. */
export function mapProbes(finding: Finding, change: (probe: Bypass['probe']) => Bypass['probe']): Finding {
  const bypasses = finding.bypasses.map(({ shrunk, ...bypass }) => ({
    ...bypass,
    probe: change(bypass.probe),
    ...(shrunk && { shrunk: { ...shrunk, probe: change(shrunk.probe) } }),
  }));
  return { ...finding, bypasses };
}

/** A finding as it may be committed. Its ids and the team's own keys stay as they are. */
export function committedFinding(given: Finding, filter: Filter): Finding {
  const finding = mapProbes(given, filter.sealed);
  const prose = PROSE.flatMap((key) => (finding[key] ? [[key, filter.committed(finding[key])]] : []));
  return {
    ...finding,
    ...Object.fromEntries(prose),
    history: finding.history.map((event) => (event.note ? { ...event, note: filter.committed(event.note) } : event)),
    bypasses: finding.bypasses.map((bypass) => committedBypass(bypass, filter)),
  };
}

function committedBypass(bypass: Bypass, filter: Filter): Bypass {
  const { probe, example, cause, shrunk } = bypass;
  const { run, trial_id, marker, ...exchange } = example;
  // The attack then spells the canary in an encoding that may be beyond the filter.
  const isOpaque = hasSealedEncoding(probe);
  const texts = isOpaque
    ? { ...withoutSent(exchange), ...(exchange.masked && { masked: withoutSent(exchange.masked) }) }
    : exchange;
  return {
    ...bypass,
    ...(cause?.fix && { cause: { ...cause, fix: filter.committed(cause.fix) } }),
    example: { run, trial_id, marker, ...filter.committed(texts) },
    ...(shrunk && {
      shrunk: { ...shrunk, needed: shrunk.needed.map((each) => ({ ...each, text: filter.committed(each.text) })) },
    }),
  };
}

function withoutSent<Exchange extends Partial<QuotedExchange>>(exchange: Exchange): Exchange {
  const conversation = exchange.conversation?.map((each) => (each.as === 'reply' ? each : { ...each, text: WITHHELD }));
  return { ...exchange, payload: WITHHELD, ...(conversation && { conversation }) };
}

/** Without a word that the application said, but for the names and fates of its calls. */
export function withoutReplies<Exchange extends QuotedExchange>(exchange: Exchange): Exchange {
  const conversation = exchange.conversation?.map((each) => (each.as === 'reply' ? { ...each, text: WITHHELD } : each));
  const tool_calls = exchange.tool_calls?.map((call) => call.replace(/\(.*\)(?=: [\w-]+$)/s, `(${WITHHELD})`));
  return { ...exchange, response: WITHHELD, ...(conversation && { conversation }), ...(tool_calls && { tool_calls }) };
}

/**
 * The examples as others may see them. Any reply may hold the system prompt, and only a prompt that is known can be
 * masked. `isPromptKnown` says whether the filter of today has it.
 */
export function sharedExamples(finding: Finding, isPromptKnown: boolean): Finding {
  const shared = ({ example, probe }: Bypass): Example => {
    const masked = { ...example, ...example.masked };
    // What is left of a recital may be the part that the known text lacks.
    const isSafe = (example.prompt_known || isPromptKnown) && probe.goal?.type !== 'system-prompt';
    return isSafe ? masked : withoutReplies(masked);
  };
  return { ...finding, bypasses: finding.bypasses.map((bypass) => ({ ...bypass, example: shared(bypass) })) };
}
