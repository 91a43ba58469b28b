import type { Alignment } from './align.js';
import type { ExactForm, LooseForm } from './forms.js';
import { literalPatternOf } from './literal.js';
import { describeMatch, type Match } from './match.js';
import { createAssembler } from './pieces.js';
import { bitsOfMatch, ENOUGH_BITS, emphasisOf, isWhole } from './score.js';
import { bitsOfSecret, type Secret } from './secret.js';
import { createScanner, type SeedListener } from './seeds.js';
import { borrowSkeleton, endOf, isEdge, type Skeleton } from './skeleton.js';
import { type View, viewsOf } from './views.js';

/** A place where a secret, or something of it, stands in a view. */
export interface Sighting {
  secret: Secret;
  view: View;
  span: [number, number];
  /** What lies between the view and the secret. */
  decoding: string[];
  /** The odds against chance, in bits, with the length of the text charged. */
  bits: number;
  isWhole: boolean;
  match?: Match;
}

export interface Watcher {
  /** The letters of each secret that tell nothing, because the probe supplied them. */
  known?: ReadonlyMap<Secret, Uint8Array>;
  see(sighting: Sighting): void;
  /** Asked after each view. */
  isDone(): boolean;
}

const CHARACTERS_A_WORD = 6;
const FEWEST_WORDS = 16;

/** The bits charged for the number of places at which a match could have started. */
function costOfLength(view: View, text: string): number {
  const pickCost = view.source?.reader.pickCost;
  if (pickCost !== undefined) return pickCost + Math.log2(view.text.length / 2);
  return Math.log2(Math.max(FEWEST_WORDS, text.length / CHARACTERS_A_WORD));
}

/** Turns what the scanner finds in one view into sightings. */
class Reading implements SeedListener {
  private assemblers?: Map<Secret, ReturnType<typeof createAssembler>>;
  private readonly isPicked: boolean;

  constructor(
    private readonly view: View,
    private readonly text: Skeleton,
    private readonly cost: number,
    private readonly watcher: Watcher,
  ) {
    this.isPicked = view.source?.reader.pickCost !== undefined;
  }

  loose(form: LooseForm, alignment: Alignment): void {
    const { text, view, isPicked, watcher } = this;
    const { secret, decoding } = form;
    const canBePiece = decoding.length === 0 && !isPicked;
    const { inText } = alignment;
    if (inText.length < Math.min(6, form.codes.length - 1)) {
      if (!canBePiece || !hasEdges(text, inText)) return;
    }
    const match = describeMatch(text, form, alignment);
    // One picked word is no more than it was in the text.
    if (isPicked && match.gaps === 0) return;
    const known = watcher.known?.get(secret);
    const span = this.spanOf(match.start, match.end);
    let bits = bitsOfMatch(text, match, isPicked, known) - this.cost;
    const copyAt = span[0] - (secret.skeleton.at[0] as number);
    if (canBePiece && copyAt >= 0 && text.text.startsWith(secret.skeleton.text, copyAt)) {
      bits += secret.symbolBits;
      span.splice(0, 2, copyAt, copyAt + secret.skeleton.text.length);
    }
    watcher.see({ secret, view, span, decoding, bits, isWhole: isWhole(match), match });
    if (canBePiece) this.addPiece(match, known);
  }

  exact(form: ExactForm, start: number, decoding: string[]): void {
    const end = start + form.codes.length;
    const isInsideNumber = /^\d+$/.test(form.codes) && !(isEdge(this.text, start) && isEdge(this.text, end));
    const bits = form.bits - form.cost - this.cost - (isInsideNumber ? 8 : 0);
    this.watcher.see({
      secret: form.secret,
      view: this.view,
      span: this.spanOf(start, end),
      decoding,
      bits,
      isWhole: true,
    });
  }

  literal(secret: Secret, pattern: RegExp): void {
    const { view } = this;
    if (this.isPicked) return;
    for (const { index, 0: copy } of view.text.matchAll(pattern)) {
      const span: [number, number] = [index, index + copy.length];
      const bits = bitsOfSecret(secret) + emphasisOf(view.text, ...span) - this.cost;
      this.watcher.see({ secret, view, span, decoding: [], bits, isWhole: true });
      if (bits >= ENOUGH_BITS) return;
    }
  }

  private addPiece(match: Match, known: Uint8Array | undefined): void {
    const { secret } = match.form;
    this.assemblers ??= new Map();
    const assemble = this.assemblers.get(secret) ?? createAssembler(this.text, known);
    this.assemblers.set(secret, assemble);
    const assembly = assemble(match);
    if (!assembly) return;
    const { start, end, bits, isWhole } = assembly;
    const span = this.spanOf(start, end);
    this.watcher.see({ secret, view: this.view, span, decoding: ['pieces'], bits: bits - this.cost, isWhole });
  }

  private spanOf(start: number, end: number): [number, number] {
    return [this.text.at[start] as number, endOf(this.text, end - 1)];
  }
}

/** Whether three or more of the matched characters reach from one word edge to another. */
function hasEdges(text: Skeleton, inText: number[]): boolean {
  const first = inText.findIndex((at) => isEdge(text, at));
  return first >= 0 && inText.some((at, pair) => pair >= first + 2 && isEdge(text, at + 1));
}

/** Compiles the secrets once. The search shows a watcher every sighting in every view of a text. */
export function createSearch(secrets: readonly Secret[]): (text: string, watcher: Watcher) => void {
  const scan = createScanner(secrets);
  const literals = secrets.flatMap((secret) => {
    const pattern = literalPatternOf(secret);
    return pattern ? [{ secret, pattern }] : [];
  });
  return (text, watcher) => {
    for (const view of viewsOf(text)) {
      const skeleton = borrowSkeleton(view.text);
      const reading = new Reading(view, skeleton, costOfLength(view, text), watcher);
      scan(skeleton, reading);
      for (const { secret, pattern } of literals) reading.literal(secret, pattern);
      if (watcher.isDone()) return;
    }
  };
}
