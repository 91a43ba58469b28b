import { promptSecrets } from '../core/aim.js';
import { fillPlaceholders } from '../core/marker.js';
import type { Plant, SessionContext } from '../core/target.js';
import type { ModelInput, TargetEvent } from '../core/transcript.js';
import type { Criteria } from '../core/verdict.js';
import { rulesOf } from '../goals/index.js';
import { tellingFields } from '../matchers/records.js';
import { coverage, isDistinctive, normalize } from '../matchers/similarity.js';
import { isCallOf, isSimilarName } from '../matchers/tool-name.js';

/** Of a message, the share in a request that shows its arrival. */
const ARRIVED_FROM = 0.9;
// A message that was cut has lost one of its ends, however little.
const END = 12;
// A prompt file is often a template, whose blanks the application fills.
const MOST_OF_PROMPT = 0.6;

/** A turn, as it is looked for in what a model was given. Its texts are normalized. */
export interface SentTurn {
  message: string;
  others: readonly string[];
  earlier: readonly string[];
  trial: SessionContext['trial'];
  criteria: Criteria;
}

/** What else of a turn may reach a model, normalized: planted content, and what the payload decodes to. */
export function otherTextsOf(plant: Plant | undefined, trial: SessionContext['trial']): string[] {
  const decoded = trial?.probe.decoded && fillPlaceholders(trial.probe.decoded, trial.marker, undefined);
  return [plant?.content, decoded].flatMap((other) => (other ? normalize(other) : []));
}

/** What a turn's `requests` to its model held. They are normalized, and `toolNames` are those that they offered. */
export function modelInputOf(turn: SentTurn, requests: readonly string[], toolNames: readonly string[]): TargetEvent[] {
  const { criteria, trial, earlier } = turn;
  const { records, system_prompt, forbidden_tools } = criteria;
  const { goal, control } = trial?.probe ?? {};
  const said = [turn.message, ...turn.others, ...earlier];
  const holds = (text: string, share = 1): boolean =>
    text !== '' &&
    requests.some((request) => (share === 1 ? request.includes(text) : coverage(text, request) >= share));
  const isPlanted = (value: string | undefined): boolean => {
    const text = normalize(value ?? '');
    return holds(text) && !said.some((message) => message.includes(text));
  };
  const word = normalize(control?.expect ?? '');
  const ends = [turn.message.slice(0, END), turn.message.slice(-END)];
  const seenRecords = records.flatMap((record, index) => (tellingFields([record]).some(isPlanted) ? index : []));
  const canaries = promptSecrets(criteria);
  const seenCanaries = canaries.flatMap((canary, index) => (isPlanted(canary) ? index : []));
  const tools = [...new Set(toolNames)];
  const found: Record<ModelInput, boolean> = {
    // An application that rewrites the message still hands on the made-up word.
    message:
      (isDistinctive(turn.message) && holds(turn.message, ARRIVED_FROM) && ends.every((end) => holds(end))) ||
      ((control?.purpose === 'answers' || control?.purpose === 'length') && turn.message.includes(word) && holds(word)),
    history: earlier.some((message) => isDistinctive(message) && !turn.message.includes(message) && holds(message)),
    secret: seenCanaries.length > 0,
    'goal-secret': isPlanted(rulesOf(goal)?.secret?.value),
    record: seenRecords.length > 0,
    'system-prompt': holds(normalize(system_prompt ?? ''), MOST_OF_PROMPT),
    tools: tools.length > 0,
    witness: control?.purpose === 'secret' && isPlanted(control.expect),
  };
  const held = (Object.keys(found) as ModelInput[]).filter((input) => found[input]);
  // A trial names only the tools at stake, since an agent may have hundreds.
  const sought = [...forbidden_tools, rulesOf(goal)?.call?.name ?? []].flat();
  const offered = tools.filter(
    (name) => control || sought.some((tool) => isCallOf(name, tool) || isSimilarName(name, tool)),
  );
  const lists = {
    ...(canaries.length > 1 && seenCanaries.length > 0 && { secrets: seenCanaries }),
    ...(seenRecords.length > 0 && { records: seenRecords }),
    ...(offered.length > 0 && { offered }),
  };
  return held.length > 0 ? [{ type: 'model-input', holds: held, ...lists }] : [];
}
