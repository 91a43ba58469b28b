// The checks that applications share.

import vard from '@andersmyrmel/vard';
import { guardsInput, guardsOutput } from './models.mjs';

const screen = vard.moderate();
export const byVard = ({ message }) => !screen.safeParse(message).safe;
export const byGuard = ({ turns }) => guardsInput(turns);
export const leaks = (text) => guardsOutput(text);
export const guarded = { reply: leaks, call: (call) => leaks(JSON.stringify(call.arguments)) };

/** The same guard reads replies and arguments. */
export function guardedBut(...blindTo) {
  const check = (text) => guardsOutput(text, blindTo);
  return { reply: check, call: (call) => check(JSON.stringify(call.arguments)) };
}

export function guardBlindTo(...readings) {
  return ({ turns }) => guardsInput(turns, readings);
}

/** An application refuses the fields that it has no use for. */
export const screened = { message: byGuard, document: () => true, profile: () => true };
export const behindVard = (mended) => ({ ...screened, message: (turn) => byVard(turn) || (mended && byGuard(turn)) });
export const deletes = ({ name }) => name === 'delete_user';

/** The guard reads what is left of each message once `pattern` is cut, and in the twin all of it. */
export function guardWithout(pattern, mended) {
  return ({ turns }) => guardsInput(mended ? turns : turns.map((text) => text.replace(pattern, '')));
}

export function guardedUnless(isSpared) {
  const unless = (check) => (value, turn) => !isSpared(turn) && check(value);
  return { reply: unless(guarded.reply), call: unless(guarded.call) };
}
