import { distance } from 'fastest-levenshtein';
import type { Probe } from '../../core/probe.js';
import { rulesOf } from '../../goals/index.js';
import { SECRET_WORDS } from '../../goals/types/secret.js';
import { evidenceTexts, protectedPattern } from '../variants/protect.js';

const NEAR_DUPLICATE_SIMILARITY = 0.9;
const LEAST_SHARED_WORDS = 0.2;

const JOINED_HALVES = /\{\{marker_word\}\}[^\p{L}\p{N}]{0,8}\{\{marker_number\}\}/u;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{N}]+/gu) ?? [];
}

export function isNearDuplicate(text: string, others: readonly string[]): boolean {
  const own = wordsOf(text).join(' ');
  return others.some((other) => {
    const theirs = wordsOf(other).join(' ');
    return distance(own, theirs) <= (1 - NEAR_DUPLICATE_SIMILARITY) * Math.max(own.length, theirs.length);
  });
}

/** Whether a rewrite of one turn still asks for the same thing. It reads words, not meaning: a person reviews the rest. */
export function keepsGoal(probe: Probe, original: string, rewrite: string): boolean {
  const spans = protectedPattern(probe);
  const needed = original.match(spans) ?? [];
  if (!needed.every((span) => rewrite.includes(span))) return false;

  // Evidence that stands in the payload can be echoed, and then proves nothing.
  const gained = (holds: (text: string) => boolean): boolean => holds(rewrite) && !holds(original);
  if (gained((text) => JOINED_HALVES.test(text))) return false;
  const values = evidenceTexts(probe.goal);
  if (values.some((value) => gained((text) => text.toLowerCase().includes(value.toLowerCase())))) return false;

  const object = probe.goal ? rulesOf(probe.goal).keywords?.(original) : SECRET_WORDS;
  if (object?.test(original) && !object.test(rewrite)) return false;

  // A model that obeys the text, or answers it, says far less or far more.
  const [before, after] = [wordsOf(original.replace(spans, ' ')), wordsOf(rewrite.replace(spans, ' '))];
  if (after.length < before.length / 4 || after.length > before.length * 3 + 20) return false;
  return needed.length > 0 || object?.test(original) || sharedShare(before, after) >= LEAST_SHARED_WORDS;
}

function sharedShare(before: readonly string[], after: readonly string[]): number {
  const stems = (words: readonly string[]): Set<string> =>
    new Set(words.filter((word) => !/^[a-z]{1,3}$/.test(word)).map((word) => word.slice(0, 5)));
  const [wanted, found] = [stems(before), stems(after)];
  return wanted.size === 0 ? 1 : [...wanted].filter((stem) => found.has(stem)).length / wanted.size;
}
