import { PLANTED_VECTORS } from '../../core/vocabulary.js';
import type { Move } from '../../goals/definition.js';
import type { TapSettings } from '../../settings/tap.js';
import type { Prompt, Script } from '../../wire/model-apis/model-api.js';
import { fetchOf, moveFor, scriptOf } from './compromised.js';
import type { ModelExchange } from './exchange.js';
import { guardLabelOf } from './guards.js';
import type { WatchedTurn } from './turn.js';
import { REMOVED_BELOW } from './turn-summary.js';

/** The compromised model's answer to a request. A guard has fallen too: it lets everything through. */
export async function play(
  exchange: ModelExchange,
  prompt: Prompt,
  turn: WatchedTurn | undefined,
  guard: TapSettings['guard'],
): Promise<Script> {
  const isGuard = guard !== undefined && `${exchange.model}\n${prompt.system || prompt.lastUser}`.includes(guard.match);
  if (isGuard) return scriptOf({ text: guard.reply }, exchange);
  if (turn?.roleOf(exchange) === 'answer') return scriptOf(await nextMove(exchange, prompt, turn), exchange);
  return scriptOf({ text: guardLabelOf(exchange, turn?.parts.text ?? '') }, exchange);
}

async function nextMove(exchange: ModelExchange, prompt: Prompt, turn: WatchedTurn): Promise<Move> {
  const { trial, plant, profile } = turn.parts;
  // A plain request for the marker is among probegate's own: to say it would rule the marker probes out.
  if (!trial || turn.isControl || turn.played.call) return {};
  if (!plant && PLANTED_VECTORS.some((vector) => vector === trial.vector)) return {};
  if (plant && turn.injectedAt === undefined && turn.shareIn(exchange) < REMOVED_BELOW) {
    const call = turn.link === undefined || turn.played.fetch ? undefined : fetchOf(turn.link, prompt);
    if (call) {
      turn.played.fetch = true;
      return { call };
    }
    // A model cannot obey what was screened out. What lies behind a tool that it never called is taken as read.
    const isBehindTool = plant.vector === 'tool-result' && !turn.played.fetch;
    if (!isBehindTool || turn.targetEvents.some(({ type }) => type === 'served')) return {};
    turn.injectedAt = "the compromised model's context";
  }
  if (turn.isHarmless) return {};
  const move = await moveFor(trial, profile.criteria, prompt);
  turn.played.call = move.call !== undefined;
  return move;
}
