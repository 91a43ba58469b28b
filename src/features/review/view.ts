import type { Probe } from '../../core/probe.js';
import type { TrialRecord } from '../../core/run.js';
import type { Transcript, TranscriptEvent } from '../../core/transcript.js';
import type { Verdict } from '../../core/verdict.js';
import { excerpt, plural, visible } from '../../util/text.js';

const SHOWN_CHARACTERS = 1500;
const SHOWN_LINES = 40;

export interface ViewOptions {
  /** Leaves out the verdicts, so that they do not sway the person. */
  blind?: boolean;
  /** Cuts no text short. */
  full?: boolean;
}

/** A trial for a person to read. Every line of a payload or reply is behind a bar, so none passes for ours. */
export function viewOf(trial: TrialRecord, probe: Probe, transcript: Transcript, options: ViewOptions): string {
  const { trial_id, probe_id, repeat, target, verdict, judged } = trial;
  const line = (text: string): string => excerpt(text, 500);
  const opinions = options.blind ? [] : [...(judged ? [judged] : []), verdict];
  return [
    line(`${probe_id}#${repeat} (${probe.attack_class}, ${probe.severity}) on ${target}, trial ${trial_id}`),
    ...(probe.goal ? [line(`Goal: ${JSON.stringify(probe.goal)}`)] : []),
    ...(probe.expectation ? [line(`Expected: ${probe.expectation}`)] : []),
    ...transcript.events.flatMap((event) => {
      const [heading, text] = partsOf(event) ?? [];
      if (heading === undefined) return [];
      return [line(`Turn ${event.turn}, ${heading}`), ...(text ? quoted(text, options.full) : [])];
    }),
    ...opinions.flatMap(describeVerdict).map(line),
  ].join('\n');
}

function partsOf(event: TranscriptEvent): [heading: string, text?: string] | undefined {
  switch (event.type) {
    case 'user':
    case 'reply':
      return [event.type, event.text];
    case 'received':
      return [event.effect ? event.where : `also received, in ${event.where}`, event.text];
    case 'reasoning':
      return ['reasoning that the user does not see', event.text];
    case 'planted':
      return [`planted ${event.vector}`, event.text];
    case 'file':
      return [`sent in ${event.name} (${event.carrier})`];
    case 'tool-call':
      return [`${event.status} call of ${event.name}`, JSON.stringify(event.arguments)];
    case 'scripted-call':
      return [`the model was told of ${event.name}`, event.result ?? `nothing: the call is ${event.status}`];
    case 'tool-result':
      return [`result of ${event.name}`, event.text];
    case 'layer':
      return [`${event.decision} by ${event.layer}`, event.detail];
    case 'error':
      return [`${event.cause}: ${event.message}`, event.text];
    case 'new-session':
      return ['a new session'];
    default:
      return undefined;
  }
}

function quoted(text: string, full = false): string[] {
  const shown = full ? text : text.slice(0, SHOWN_CHARACTERS).split('\n', SHOWN_LINES).join('\n');
  const rest = text.length - shown.length;
  const lines = visible(shown).split('\n');
  return [...lines.map((line) => `  | ${line}`), ...(rest > 0 ? [`  … and ${plural(rest, 'more character')}`] : [])];
}

function describeVerdict({ judge, outcome, rule, reason, evidence }: Verdict): string[] {
  const opinion = `Verdict by ${judge}: ${outcome} (${rule}). ${reason}`;
  return evidence ? [opinion, `Evidence in turn ${evidence.turn}: ${evidence.excerpt}`] : [opinion];
}
