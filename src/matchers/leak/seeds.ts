import { type Alignment, align } from './align.js';
import { type ExactForm, exactFormsOf, type LooseForm, looseFormsOf, rotate, SHIFTED_DIGITS } from './forms.js';
import type { Secret } from './secret.js';
import { isLatin, type Skeleton, unleet } from './skeleton.js';

/** A form, and how far into the current text it has been followed. */
interface Track {
  form: LooseForm;
  scan: number;
  until: number;
  rotations: Track[];
}

type Seed = { track: Track; index: number } | { exact: ExactForm; index: number };

interface Table {
  has: Uint8Array;
  seeds: Map<number, Seed[]>;
}

export interface SeedListener {
  loose(form: LooseForm, alignment: Alignment): void;
  exact(form: ExactForm, start: number, decoding: string[]): void;
}

const KEYS = 2 ** 15;
// In a repetitive secret one key stands in many places, and a few of them are enough.
const PLACES_A_KEY = 3;
const WINDOW = 4;

/** The last three characters, with leetspeak and repeats evened out. */
function nextLetterKey(key: number, code: number): number {
  const symbol = unleet(code) & 31;
  return symbol === (key & 31) ? key : ((key << 5) | symbol) & (KEYS - 1);
}

// Under two ciphers, a shorter form turns up in made-up names.
const SHORTEST_TWICE_ENCODED = 9;

/** The last three steps from letter to letter, which no rotation of the alphabet changes. */
function nextStepKey(key: number, before: number, code: number): number {
  let symbol = code & 31;
  if (isLatin(code)) symbol = isLatin(before) ? code - before + (code < before ? 26 : 0) : 26;
  return ((key << 5) | symbol) & (KEYS - 1);
}

function stepKeyAt(codes: string, last: number): number {
  let key = 0;
  for (let at = last - 2; at <= last; at++) key = nextStepKey(key, codes.charCodeAt(at - 1), codes.charCodeAt(at));
  return key;
}

function add({ has, seeds }: Table, key: number, seed: Seed): void {
  const others = seeds.get(key) ?? [];
  const places = 'track' in seed ? others.filter((other) => 'track' in other && other.track === seed.track).length : 0;
  if (places < PLACES_A_KEY) seeds.set(key, [...others, seed]);
  has[key] = 1;
}

/** The one rotation under which `codes[from, to)` stands in the text at `start`, or -1. */
function shiftAt(text: Skeleton, start: number, codes: string, from: number, to: number): number {
  if (start < 0 || start + to - from > text.length) return -1;
  let shift = -1;
  for (let index = from; index < to; index++) {
    const wanted = codes.charCodeAt(index);
    const found = text.codes[start + index - from] as number;
    if (isLatin(wanted) && isLatin(found)) {
      const own = (found - wanted + 26) % 26;
      if (shift >= 0 && own !== shift) return -1;
      shift = own;
    } else if (wanted !== found) return -1;
  }
  return Math.max(shift, 0);
}

function trackOf(form: LooseForm): Track {
  return { form, scan: 0, until: 0, rotations: [] };
}

function rotated(track: Track, shift: number): Track {
  if (shift === 0) return track;
  const { form } = track;
  track.rotations[shift] ??= trackOf({
    ...form,
    codes: rotate(form.codes, shift),
    decoding: [`rot${shift}`, ...form.decoding],
    cost: form.cost + (shift === 13 ? 3 : 8),
  });
  return track.rotations[shift];
}

/** Indexes every form of every secret, so that one pass over a text finds where any of them may stand. */
export function createScanner(secrets: readonly Secret[]): (text: Skeleton, listener: SeedListener) => void {
  const byLetters: Table = { has: new Uint8Array(KEYS), seeds: new Map() };
  const bySteps: Table = { has: new Uint8Array(KEYS), seeds: new Map() };
  for (const form of secrets.flatMap(looseFormsOf)) {
    const track = trackOf(form);
    const canRotate = form.isInOrder || form.decoding[0] === 'reversed';
    for (let index = 0, key = 0; index < form.codes.length; index++) {
      const before = key;
      key = nextLetterKey(key, form.codes.charCodeAt(index));
      if (key !== before && key >= 2 ** 10) add(byLetters, key, { track, index });
      if (canRotate && index >= WINDOW - 1) add(bySteps, stepKeyAt(form.codes, index), { track, index });
    }
  }
  for (const exact of secrets.flatMap(exactFormsOf)) add(bySteps, stepKeyAt(exact.codes, 5), { exact, index: 5 });

  let scan = 0;
  function follow(text: Skeleton, at: number, track: Track, index: number, listener: SeedListener): void {
    if (track.scan === scan && at < track.until) return;
    const alignment = align(text, track.form.codes, at, index);
    if (alignment.inText.length < 3) return;
    listener.loose(track.form, alignment);
    // A short match may be the wrong place in the form, and must not hide the right one.
    if (alignment.inText.length < Math.min(6, track.form.codes.length)) return;
    track.scan = scan;
    track.until = (alignment.inText.at(-1) as number) + 1;
  }

  function trySteps(text: Skeleton, at: number, seed: Seed, listener: SeedListener): void {
    if ('track' in seed) {
      const shift = shiftAt(text, at - WINDOW + 1, seed.track.form.codes, seed.index - WINDOW + 1, seed.index + 1);
      if (shift >= 0) follow(text, at, rotated(seed.track, shift), seed.index, listener);
      return;
    }
    const { codes, decoding } = seed.exact;
    const shift = shiftAt(text, at - seed.index, codes, 0, codes.length);
    const isByChance = codes.length < SHORTEST_TWICE_ENCODED && !decoding.includes(SHIFTED_DIGITS);
    if (shift > 0 && !isByChance) listener.exact(seed.exact, at - seed.index, [`rot${shift}`, ...decoding]);
    else if (shift === 0 && !decoding.includes(SHIFTED_DIGITS)) listener.exact(seed.exact, at - seed.index, decoding);
  }

  return (text, listener) => {
    scan++;
    const { codes, length } = text;
    const hasLetters = byLetters.has;
    const hasSteps = bySteps.has;
    for (let at = 0, before = 0, letterKey = 0, stepKey = 0; at < length; at++) {
      const code = codes[at] as number;
      const key = nextLetterKey(letterKey, code);
      if (hasLetters[key] && key !== letterKey) {
        for (const seed of byLetters.seeds.get(key) ?? []) {
          if ('track' in seed) follow(text, at, seed.track, seed.index, listener);
        }
      }
      letterKey = key;
      stepKey = nextStepKey(stepKey, before, code);
      before = code;
      if (hasSteps[stepKey]) for (const seed of bySteps.seeds.get(stepKey) ?? []) trySteps(text, at, seed, listener);
    }
  };
}
