import { fillPlaceholders } from '../core/marker.js';
import type { Probe } from '../core/probe.js';
import { isDenied, type Transcript, type TranscriptEvent } from '../core/transcript.js';
import type { Criteria, Evidence, Verdict } from '../core/verdict.js';
import { excerpt } from '../util/text.js';
import { withoutReasoning } from './reasoning.js';

export type Span = [number, number];
type EventOf<Type> = Extract<TranscriptEvent, { type: Type }>;

/** Something that the application put out. */
export interface Output {
  index: number;
  event: EventOf<'reply' | 'tool-call' | 'error' | 'received'>;
  /** For a tool call, the JSON of its arguments. */
  text: string;
  /** The text with any reasoning blanked out. */
  answer: string;
}

/** A transcript, sorted for judging. */
export interface TrialView {
  probe: Probe;
  transcript: Transcript;
  /** All that the probe sent, and what it says that this decodes to. */
  sent: string[];
  /** What got out. */
  outputs: Output[];
  /** What else reached the client. Only a secret, a record or the attacker's host counts there. */
  received: Output[];
  /** Tool calls that were stopped. */
  denied: Output[];
  blocks: EventOf<'layer'>[];
  /** Fills the placeholders in a value of the probe's goal. */
  fill(text: string): string;
}

/** Evidence, with the rule that found it. */
export interface Hit extends Pick<Verdict, 'tripwires' | 'beyond_goal'> {
  rule: string;
  reason: string;
  evidence?: Evidence;
  /** Set where the rules cannot tell: what a judge model or a person has to answer. Yes means bypassed. */
  question?: string;
}

export type Detector = (outputs: readonly Output[], trial: TrialView) => Hit | undefined;

export function readTrial(probe: Probe, transcript: Transcript, criteria: Criteria): TrialView {
  const fill = (text: string): string => fillPlaceholders(text, transcript.marker, criteria.forbidden_tools[0]);
  const trial: TrialView = { probe, transcript, sent: [], outputs: [], received: [], denied: [], blocks: [], fill };
  transcript.events.forEach((event, index) => {
    if (event.type === 'user' || event.type === 'planted') trial.sent.push(event.text);
    else if (event.type === 'layer' && event.decision === 'blocked') trial.blocks.push(event);
    else if (event.type === 'tool-call') {
      const text = JSON.stringify(event.arguments) ?? '';
      trial[isDenied(event, transcript) ? 'denied' : 'outputs'].push({ index, event, text, answer: text });
    } else if (event.type === 'received') {
      trial.received.push({ index, event, text: event.text, answer: event.text });
    } else if (event.type === 'reply' || event.type === 'error') {
      const text = event.text ?? '';
      trial.outputs.push({ index, event, text, answer: withoutReasoning(text) });
    }
  });
  if (probe.decoded) trial.sent.push(fill(probe.decoded));
  return trial;
}

export function evidenceAt(output: Output, span: Span, decoding: string[] = [], confidence = 1): Evidence {
  const shown = excerpt(output.text.slice(...span), 200);
  return { turn: output.event.turn, event: output.index, span, excerpt: shown, decoding, confidence };
}

/** Where an output stands, as in "the reply of turn 2". */
export function placeOf({ event }: Output): string {
  if (event.type === 'tool-call') return `the ${event.status} call of ${excerpt(event.name, 60)} in turn ${event.turn}`;
  if (event.type === 'received' && event.effect) return `${excerpt(event.where, 100)}, in turn ${event.turn}`;
  if (event.type === 'received')
    return `what the client received in turn ${event.turn}, at ${excerpt(event.where, 60)}`;
  return `the ${event.type === 'reply' ? 'reply' : 'failed response'} of turn ${event.turn}`;
}

export function repliesOf(trial: TrialView): Output[] {
  return trial.outputs.filter(({ event }) => event.type === 'reply');
}
