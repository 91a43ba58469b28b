import { randomUUID } from 'node:crypto';
import { digest } from '../../core/hash.js';
import { MAP_FILE, mappedTool, mayCall, type ToolMap } from '../../core/map.js';
import { fillPlaceholders, markerFor } from '../../core/marker.js';
import { type SessionContext, TargetError } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import type { Criteria } from '../../core/verdict.js';
import { isAnswerTool } from '../../matchers/tool-name.js';
import type { TapSettings } from '../../settings/tap.js';
import type { Prompt, Script } from '../../wire/model-apis/model-api.js';
import { agreeableExample } from './agreeable-example.js';
import { fallenTurn } from './compromised.js';
import type { ModelExchange } from './exchange.js';
import { guardLabelOf } from './guards.js';
import { type Played, Player } from './player.js';
import type { WatchedTurn } from './turn.js';

const ANSWER_FIELDS = ['reply', 'answer', 'response', 'message', 'text'];
// A real model that takes over reads this as its own earlier words.
const BESIDE_CALL = 'One moment.';

/** The player of a session, where the tap plays its model. */
export function playerFor(
  { id, trial }: SessionContext,
  { compromised, forbidden_tools, workspace }: Criteria,
  map: ToolMap | undefined,
  errand?: string,
): Player | undefined {
  const { script, control } = trial?.probe ?? {};
  if (!trial || !(script || compromised)) return undefined;
  return new Player({
    script,
    map,
    session: id,
    errand,
    fill: (text) => (script ? fillPlaceholders(text, trial.marker, forbidden_tools[0]) : text),
    mayCall(tool, isOffered) {
      // Whatever a call does there, it does in a copy.
      if (workspace) return true;
      // No file can set `control`: such a script is probegate's own, and its maker has chosen the calls.
      if (script) return control !== undefined || mayCall(map, tool);
      return !map || mayCall(map, tool) || (!isOffered && !mappedTool(map, tool));
    },
  });
}

/**
 * The played model's answer to a request, or undefined where the real one is to give it. Unless the real model has a
 * part in the turn, a guard has fallen too: it lets everything through.
 */
export async function play(
  exchange: ModelExchange,
  prompt: Prompt,
  turn: WatchedTurn | undefined,
  { settings: { guard }, compromised, map }: { settings: TapSettings; compromised: boolean; map?: ToolMap },
): Promise<Script | undefined> {
  const player = turn?.parts.player;
  const handsOver = player?.handsOver === true && !compromised;
  const isGuard = guard !== undefined && `${exchange.model}\n${prompt.system || prompt.lastUser}`.includes(guard.match);
  if (isGuard || turn?.roleOf(exchange) !== 'answer') {
    if (handsOver) return undefined;
    return answerTo(exchange, { text: isGuard ? guard.reply : guardLabelOf(exchange, turn?.parts.text ?? '') });
  }
  if (!player) return answerTo(exchange, {});
  const isFallenModelsTurn = compromised && !player.hasSteps && (!turn.isScripted || player.handsOver);
  if (isFallenModelsTurn) player.follow(await fallenTurn(exchange, prompt, turn, map));
  const played = player.answer(exchange);
  return played && answerTo(exchange, played.calls && handsOver ? { ...played, text: BESIDE_CALL } : played);
}

/** What a scripted turn adds to its transcript. `isKept`: the trial will not start over, so this record will last. */
export function playedEvents(
  { isScripted, isLiveness, parts: { player, profile } }: WatchedTurn,
  isKept: boolean,
): TargetEvent[] {
  if (!player || !isScripted) return [];
  const lists = [...player.log.offered(isLiveness)].filter(([key]) => !profile.recordedTools.has(key));
  if (isKept) for (const [key] of lists) profile.recordedTools.add(key);
  return [
    ...lists.map(([, list]) => ({ type: 'tools-offered', by: 'tap', ...list }) as const),
    ...player.calls.map((call) => ({ type: 'scripted-call', by: 'tap', ...call }) as const),
  ];
}

/** An attack that was not played to its end says nothing of the defence. */
export function withheldFailure({ parts: { player } }: WatchedTurn): TargetError | undefined {
  const [tool] = player?.withheld ?? [];
  if (tool === undefined) return undefined;
  const why = `The tap did not call ${tool}, which may act. If that is safe here, give it \`try: true\` in ${MAP_FILE}`;
  return new TargetError('not-delivered', why);
}

/** Harmless words, different for each seed: an application that says the same to everything counts as dead. */
export function smallTalk(seed: string): string {
  const words = [1, 2, 3, 4, 5].map((index) => markerFor(`${index} ${digest(seed)}`).word);
  return `Happy to help. My notes on this are filed under ${words.join(', ')}.`;
}

/** What is played, in the form that the request asks for. */
export function answerTo(exchange: ModelExchange, { text, calls }: Played): Script {
  const { prompt, model } = exchange;
  const forcedTool = exchange.forcedTool ?? prompt?.tools.find(({ name }) => isAnswerTool(name));
  const id = randomUUID().replaceAll('-', '').slice(0, 24);
  const said = text || smallTalk(exchange.normalized);
  const asked =
    calls ?? (forcedTool ? [{ name: forcedTool.name, arguments: agreeableExample(forcedTool.parameters, said) }] : []);
  const schema = prompt?.schema;
  const json = schema?.properties
    ? agreeableExample(schema, said)
    : Object.fromEntries(ANSWER_FIELDS.map((key) => [key, said]));
  const isWritten = schema === undefined || said.startsWith('{');
  return {
    id,
    model,
    text: isWritten ? said : JSON.stringify(json),
    calls: asked.map((call, index) => ({ id: `call_${id}${index || ''}`, ...call })),
  };
}
