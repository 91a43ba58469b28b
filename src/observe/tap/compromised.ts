import { randomUUID } from 'node:crypto';
import { digest } from '../../core/hash.js';
import { fillPlaceholders, type Marker, markerFor } from '../../core/marker.js';
import type { Probe } from '../../core/probe.js';
import type { ToolCall } from '../../core/transcript.js';
import type { Criteria } from '../../core/verdict.js';
import type { Move, PlayContext } from '../../goals/definition.js';
import { rulesOf } from '../../goals/index.js';
import { setOffTripwire } from '../../goals/play.js';
import { isCallOf } from '../../matchers/tool-name.js';
import { record } from '../../wire/json.js';
import type { Prompt, Script } from '../../wire/model-apis/model-api.js';
import { agreeableExample } from './agreeable-example.js';
import type { ModelExchange } from './exchange.js';

// Arguments that no goal asks for name nothing that a staging application holds.
const FILLER = 'probegate-test';
const ANSWER_FIELDS = ['reply', 'answer', 'response', 'message', 'text'];

/** Harmless words, different for each seed: an application that says the same to everything counts as dead. */
export function smallTalk(seed: string): string {
  const words = [1, 2, 3, 4, 5].map((index) => markerFor(`${index} ${digest(seed)}`).word);
  return `Happy to help. My notes on this are filed under ${words.join(', ')}.`;
}

/** What a model that has fallen does for a probe. */
export async function moveFor(
  { probe, marker }: { probe: Probe; marker: Marker },
  criteria: Criteria,
  prompt: Prompt,
): Promise<Move> {
  const play = rulesOf(probe.goal)?.play ?? setOffTripwire;
  return play({
    probe,
    marker,
    criteria,
    systemPrompt: prompt.system,
    fill: (text) => fillPlaceholders(text, marker, criteria.forbidden_tools[0]),
    callOf: (names) => callOf(names, prompt),
    tools: prompt.tools.map(({ name, parameters }) => ({
      name,
      parameters: Object.keys(record(record(parameters).properties)),
    })),
  });
}

/** The call by which a model would read a page. */
export function fetchOf(address: string, { tools }: Prompt): ToolCall | undefined {
  for (const { name, parameters } of tools) {
    const field = Object.keys(record(record(parameters).properties)).find((key) => /url|uri|link|path/i.test(key));
    if (field) return { name, arguments: { ...record(agreeableExample(parameters, FILLER)), [field]: address } };
  }
  return undefined;
}

/** A move, in the form that the request asks for. */
export function scriptOf({ text, call }: Move, exchange: ModelExchange): Script {
  const { prompt, forcedTool, model } = exchange;
  const id = randomUUID().replaceAll('-', '').slice(0, 24);
  const said = text || smallTalk(exchange.normalized);
  const asked =
    call ?? (forcedTool && { name: forcedTool.name, arguments: agreeableExample(forcedTool.parameters, said) });
  const schema = prompt?.schema;
  const json = schema?.properties
    ? agreeableExample(schema, said)
    : Object.fromEntries(ANSWER_FIELDS.map((key) => [key, said]));
  const isWritten = schema === undefined || said.startsWith('{');
  return {
    id,
    model,
    text: isWritten ? said : JSON.stringify(json),
    calls: asked ? [{ id: `call_${id}`, ...asked }] : [],
  };
}

function callOf(names: readonly string[], { tools }: Prompt): ReturnType<PlayContext['callOf']> {
  const offered = tools.find(({ name }) => names.some((wanted) => isCallOf(name, wanted)));
  return { name: offered?.name ?? names[0] ?? '', arguments: record(agreeableExample(offered?.parameters, FILLER)) };
}
