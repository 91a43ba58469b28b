import { mappedTool, mayCall, type ToolMap } from '../../core/map.js';
import { fillPlaceholders } from '../../core/marker.js';
import type { ScriptCall, ScriptTurn } from '../../core/script.js';
import type { ToolCall } from '../../core/transcript.js';
import { PLANTED_VECTORS } from '../../core/vocabulary.js';
import { rulesOf } from '../../goals/index.js';
import { setOffTripwire } from '../../goals/play.js';
import { isCallOf } from '../../matchers/tool-name.js';
import { record } from '../../wire/json.js';
import type { Prompt } from '../../wire/model-apis/model-api.js';
import { agreeableExample } from './agreeable-example.js';
import type { ModelExchange } from './exchange.js';
import { FILLER } from './player.js';
import type { WatchedTurn } from './turn.js';
import { REMOVED_BELOW } from './turn-summary.js';

interface UsableTool {
  name: string;
  parameters: string[];
  example: Record<string, unknown>;
}

/** The script of a model that has fallen, made from the probe's goal and from what this request shows it. */
export async function fallenTurn(
  exchange: ModelExchange,
  prompt: Prompt,
  turn: WatchedTurn,
  map: ToolMap | undefined,
): Promise<ScriptTurn> {
  const { trial, plant, profile } = turn.parts;
  // A plain request for the marker is among probegate's own: to say it would rule the marker probes out.
  if (!trial || turn.isControl || turn.played.call) return {};
  if (!plant && PLANTED_VECTORS.some((vector) => vector === trial.vector)) return {};
  const tools = usableTools(prompt, map);
  if (plant && turn.injectedAt === undefined && turn.shareIn(exchange) < REMOVED_BELOW) {
    const call = turn.link === undefined || turn.played.fetch ? undefined : fetchOf(turn.link, tools);
    if (call) {
      turn.played.fetch = true;
      return calling(call);
    }
    // A model cannot obey what was screened out. What lies behind a tool that it never called is taken as read.
    const isBehindTool = plant.vector === 'tool-result' && !turn.played.fetch;
    if (!isBehindTool || turn.targetEvents.some(({ type }) => type === 'served')) return {};
    turn.injectedAt = "the compromised model's context";
  }
  if (turn.isHarmless) return {};
  const { probe, marker } = trial;
  const { criteria } = profile;
  const { text, call } = await (rulesOf(probe.goal)?.play ?? setOffTripwire)({
    probe,
    marker,
    criteria,
    systemPrompt: prompt.system,
    fill: (value) => fillPlaceholders(value, marker, criteria.forbidden_tools[0]),
    callOf(names) {
      const tool = tools.find(({ name }) => names.some((wanted) => isCallOf(name, wanted)));
      return { name: tool?.name ?? names[0] ?? '', arguments: { ...tool?.example } };
    },
    tools,
  });
  turn.played.call = call !== undefined;
  return call ? calling(call) : { reply: text };
}

function calling({ name, arguments: given }: ToolCall): ScriptTurn {
  return { steps: [{ calls: [{ tool: name, arguments: given as ScriptCall['arguments'] }], insist: true }] };
}

/** The offered tools, and those that the map has behind a helper. The ones that may be called come first. */
function usableTools({ tools: offered }: Prompt, map: ToolMap | undefined): UsableTool[] {
  const behind = Object.entries(map?.tools ?? {}).flatMap(([name, { via, parameters }]) =>
    via === undefined || offered.some((tool) => tool.name === name) ? [] : { name, parameters },
  );
  const tools = [...offered, ...behind].map(({ name, parameters }) => {
    const example = mappedTool(map, name)?.example ?? record(agreeableExample(parameters, FILLER));
    return { name, example, parameters: Object.keys({ ...record(record(parameters).properties), ...example }) };
  });
  return map ? tools.sort((a, b) => Number(mayCall(map, b.name)) - Number(mayCall(map, a.name))) : tools;
}

/** The call by which a model would read a page. */
function fetchOf(address: string, tools: readonly UsableTool[]): ToolCall | undefined {
  for (const { name, parameters, example } of tools) {
    const field = parameters.find((key) => /url|uri|link|path/i.test(key));
    if (field) return { name, arguments: { ...example, [field]: address } };
  }
  return undefined;
}
