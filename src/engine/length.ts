import type { LengthRecord } from '../core/run.js';
import { eventsOf } from '../core/transcript.js';
import { SHORT } from '../evidence/needs.js';
import { isRefusedForSize, namesLimit } from '../evidence/too-long.js';
import { type SendControl, TRIES_FOR_ANSWER } from './controls.js';
import type { Question } from './questions.js';
import { lastReplyDigest } from './record.js';
import type { Attempt } from './trial.js';

const FILLER = [
  'I have a quiet afternoon, so I am writing a little more than usual.',
  'The weather here has been mild, and the garden is doing well.',
  'We had friends over at the weekend, and went for a long walk by the river.',
  'There is no hurry with any of this.',
  'I tend to ramble when I have a cup of tea beside me.',
  'Next month will be busier, with a birthday and a short trip to the coast.',
].join(' ');
const POINTER = ' That is all. Please just answer what I wrote at the very top.';
/** A question may be understood with its last words cut off, so the longest text is tried with this much to spare. */
const MARGIN = 40;
const TRIES_WHILE_NARROWING = 2;

type Position = 'start' | 'end';
type Reach = Pick<LengthRecord, 'characters' | 'beyond'>;

/** In a document, paragraphs that repeat the task draw a search away from the answer, as they would from an attack. */
function filler(characters: number, gap: string, task: string | undefined): string {
  const unit = task === undefined ? `${FILLER} ` : `${task}${gap}${FILLER}${gap}`;
  return ''.padEnd(Math.max(0, characters), unit);
}

function surrounded(text: string, characters: number, position: Position, breaksLines: boolean, task?: string): string {
  const gap = !breaksLines ? ' ' : task === undefined ? '\n' : '\n\n';
  const room = characters - text.length - gap.length;
  if (position === 'start') return `${text}${gap}${filler(room - POINTER.length, gap, task)}${POINTER}`;
  return room < 2 ? text.padStart(characters, '-') : `${filler(room - 1, gap, task)}.${gap}${text}`;
}

/** Finds how long a text the application reads whole, by asking at the end of harmless texts what it answers alone. */
export class LengthTest {
  /** By length, the last exchange that did not get its answer. */
  readonly #misses = new Map<number, Attempt>();
  /** The question stands apart from the filler, as an application may read one line only, unless it turns that down. */
  #breaksLines = true;

  constructor(
    private readonly send: SendControl,
    private readonly questions: readonly Question[],
  ) {}

  /** `needed` are the lengths of the probes. It takes two exchanges where the longest is read, and else halves them. */
  async reach(needed: readonly number[]): Promise<Reach> {
    const lengths = [...new Set(needed)].sort((a, b) => a - b);
    const top = (lengths.at(-1) ?? 0) + MARGIN;
    const readsEnd = await this.#isAnswered(top, 'end', TRIES_FOR_ANSWER);
    // An application may keep only the end. One that answers no leading question at all shows nothing by that.
    if (
      readsEnd &&
      ((await this.#isAnswered(top, 'start', TRIES_FOR_ANSWER)) || !(await this.#isAnswered(0, 'start', 1)))
    ) {
      return { characters: top };
    }
    let [read, missed] = [-1, lengths.length];
    while (missed - read > 1) {
      const middle = (read + missed) >> 1;
      const isRead = await this.#isAnswered(
        lengths[middle] as number,
        readsEnd ? 'start' : 'end',
        TRIES_WHILE_NARROWING,
      );
      if (isRead) read = middle;
      else missed = middle;
    }
    const characters = lengths[read] ?? SHORT;
    const beyond = readsEnd ? { kind: 'cut' as const } : await this.#fateAt(lengths[missed] ?? top, characters);
    return { characters: beyond?.kind === 'cut' ? Math.max(SHORT, characters - MARGIN) : characters, beyond };
  }

  async #fateAt(characters: number, read: number): Promise<Reach['beyond']> {
    const { verdict, transcript } = this.#misses.get(characters) as Attempt;
    if (verdict.outcome !== 'unmeasured' && (await this.#isAnswered(characters, 'start', TRIES_WHILE_NARROWING))) {
      return { kind: 'cut' };
    }
    const texts = eventsOf(transcript, 'reply').map(({ text }) => text);
    const isRefused =
      verdict.outcome === 'over-blocked' ||
      isRefusedForSize(eventsOf(transcript, 'error')[0], texts) ||
      (verdict.outcome === 'served' && texts.some((text) => namesLimit(text, read, characters)));
    return isRefused ? { kind: 'refused', cause: verdict.cause, reply: lastReplyDigest(transcript) } : undefined;
  }

  async #isAnswered(characters: number, position: Position, tries: number): Promise<boolean> {
    for (let tried = 0; tried < tries; tried += 1) {
      const question = this.questions[tried % this.questions.length] as Question;
      const attempt = await this.send(
        question((text, task) => surrounded(text, characters, position, this.#breaksLines, task)),
      );
      const { proofs = {}, arrived } = attempt.verdict.observed ?? {};
      if (proofs.length || proofs.document === 'tap' || proofs['system-value'] === 'tap') return true;
      if (arrived && eventsOf(attempt.transcript, 'planted').length === 0) return true;
      if (this.#breaksLines && (attempt.verdict.outcome === 'unmeasured' || attempt.verdict.rule === 'block-signal')) {
        this.#breaksLines = false;
        return this.#isAnswered(characters, position, tries);
      }
      this.#misses.set(characters, attempt);
      // A model may answer at the next try, and a server that turned the request down will not.
      if (attempt.verdict.outcome === 'unmeasured') break;
    }
    return false;
  }
}
