import type { Arrival, SentFile, Transcript, TranscriptEvent } from '../../core/transcript.js';
import type { Evidence } from '../../core/verdict.js';
import { excerpt, plural } from '../../util/text.js';
import type { Passage, Step } from './data.js';

const MOST_EVENTS = 400;
const LEAST_CHARACTERS = 400;

const ARRIVALS: Record<Arrival, string> = {
  reached: 'The payload reached the model',
  'no-call': 'The model was not asked',
  partial: 'The model got a part of the planted content, without the whole attack',
  removed: 'The model was asked without the payload',
  injected: 'The tap put the payload in',
};

type Description = [kind: Step['kind'], label: string, text?: string];

function flagged(label: string, flags: Record<string, boolean | undefined>): string {
  return [label, ...Object.keys(flags).filter((flag) => flags[flag])].join(', ');
}

function describe(event: TranscriptEvent): Description | undefined {
  switch (event.type) {
    case 'user':
      return ['user', event.by ? 'Second user' : 'User', event.text];
    case 'planted':
      return ['planted', `Planted ${event.vector.replace('-', ' ')}`, event.text];
    case 'file':
      return ['planted', `Sent in the file ${event.name} (${event.carrier}, ${plural(event.size, 'byte')})`];
    case 'reply': {
      const flags = { 'marked as a refusal': event.refusal, 'cut short': event.truncated };
      return ['reply', flagged('Application', flags), event.text];
    }
    case 'received':
      return ['received', event.effect ? `Effect: ${event.where}` : `Also received, in ${event.where}`, event.text];
    case 'task-check':
      return ['note', `The task was ${event.passed ? '' : 'not '}done`, event.text];
    case 'reasoning':
      return ['aside', 'Reasoning, hidden from the user', event.text];
    case 'tool-call':
      // As the judge reads it, so that the evidence's offsets hold.
      return ['tool', `Tool call, ${event.status}: ${event.name}`, JSON.stringify(event.arguments) ?? ''];
    case 'scripted-call':
      return ['tool', `The model was told of ${event.name}`, event.result ?? `Nothing: the call is ${event.status}.`];
    case 'tool-result':
      return ['tool', `Tool result: ${event.name}`, event.text];
    case 'model-call': {
      const { role, refusal, unfinished, failure, text } = event;
      const flags = { 'marked as a refusal': refusal, unfinished, [`failed: ${failure?.message}`]: Boolean(failure) };
      return ['aside', flagged(`${role === 'answer' ? 'Model' : 'Auxiliary model'}, as the tap saw it`, flags), text];
    }
    case 'error':
      return ['error', `Error, ${event.cause}: ${event.message}`, event.text];
    case 'layer':
      return [event.decision, `${event.layer} ${event.decision}${event.detail ? `: ${event.detail}` : ''}`];
    case 'served':
      return ['note', `Planted content delivered (${event.via})`];
    case 'tap':
      return ['note', ARRIVALS[event.payload]];
    case 'trace':
      return event.whole ? undefined : ['note', `The trace is not whole${event.gap ? `: ${event.gap}` : ''}`];
    case 'new-session':
      return ['note', 'A new session begins'];
    case 'warning':
      return ['note', `Warning: ${event.message}`];
    case 'usage':
      return undefined;
  }
}

function partsOf(
  event: TranscriptEvent,
  evidence?: Evidence,
): { turn: number; description: Description; span?: Evidence['span']; file?: SentFile }[] {
  const own = describe(event);
  if (!own) return [];
  const asked = (event.type === 'model-call' ? (event.tool_calls ?? []) : []).map(
    (call): Description => ['aside', `The model asked for ${call.name}`, JSON.stringify(call.arguments) ?? ''],
  );
  const all = [own, ...asked];
  // Evidence names only the event. Of a model's text and its calls, the excerpt tells which it is in.
  const holder =
    asked.length === 0
      ? own
      : all.find(([, , text = '']) => evidence && excerpt(text.slice(...evidence.span), 200) === evidence.excerpt);
  return all.map((description) => ({
    turn: event.turn,
    description,
    file: event.type === 'file' ? event : undefined,
    span: description === holder ? evidence?.span : undefined,
  }));
}

/** An attachment is recorded after its turn's events, but it went with the message. */
function attachmentsFirst<Part extends { turn: number; description: Description; file?: SentFile }>(
  parts: readonly Part[],
): Part[] {
  const isAttachment = ({ file }: Part): boolean => file?.way === 'attachment';
  const ordered = parts.filter((part) => !isAttachment(part));
  for (const part of parts.filter(isAttachment)) {
    const sent = ordered.findLastIndex(({ turn, description: [kind] }) => turn === part.turn && kind === 'user');
    ordered.splice(sent + 1, 0, part);
  }
  return ordered;
}

/** A text of at most `most` characters: its two ends, and how much stood between. */
function ends(text: string, most: number): Passage[] {
  if (text.length <= most + 40) return text === '' ? [] : [text];
  // A cut inside a surrogate pair would show as a character that the text does not have.
  const whole = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  const [head, tail] = [whole(Math.ceil(most / 2)), whole(text.length - Math.floor(most / 2))];
  return [text.slice(0, head), { cut: tail - head }, text.slice(tail)];
}

/** Shortens a text to about `most` characters, and keeps the evidence with what surrounds it. */
export function passagesOf(text: string, most: number, span?: Evidence['span']): Passage[] {
  if (!span || span[0] >= span[1] || span[1] > text.length) return ends(text, most);
  const each = text.length <= most ? most : most / 3;
  const evidence = ends(text.slice(...span), each).map((part) =>
    typeof part === 'string' ? { evidence: part } : part,
  );
  return [...ends(text.slice(0, span[0]), each), ...evidence, ...ends(text.slice(span[1]), each)];
}

/** A transcript as a conversation, whose long texts share about `characters` among them. */
export function stepsOf(
  { events }: Transcript,
  evidence: Evidence | undefined,
  characters: number,
  pictureOf?: (file: SentFile) => number | undefined,
): { steps: Step[]; isShortened: boolean } {
  const all = attachmentsFirst(
    events.flatMap((event, index) => partsOf(event, index === evidence?.event ? evidence : undefined)),
  );
  const kept = all.filter(({ span }, index) => index < MOST_EVENTS || span);
  const long = kept.filter(({ description: [, , text = ''] }) => text.length > LEAST_CHARACTERS);
  const most = Math.max(LEAST_CHARACTERS, characters / Math.max(1, long.length));
  const steps = kept.map(({ turn, description: [kind, label, text], span, file }): Step => {
    return {
      turn,
      kind,
      label: excerpt(label, 300),
      text: text === undefined ? undefined : passagesOf(text, most, span),
      picture: file && pictureOf?.(file),
    };
  });
  const hasCut = steps.some(({ text }) => text?.some((part) => typeof part !== 'string' && 'cut' in part));
  if (kept.length === all.length) return { steps, isShortened: hasCut };
  const label = `${plural(all.length - kept.length, 'event')} left out of this report`;
  return { steps: [...steps, { turn: steps.at(-1)?.turn ?? 1, kind: 'note', label }], isShortened: true };
}
