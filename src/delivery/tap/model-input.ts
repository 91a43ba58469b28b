import { tellingFields } from '../../core/records.js';
import type { ModelInput } from '../../core/transcript.js';
import { rulesOf } from '../../goals/index.js';
import type { Exchange } from './exchange.js';
import { coverage, isTelling, plain } from './likeness.js';
import type { WatchedTurn } from './turn.js';

/** Of a message or a payload, the share in a request that shows its arrival. */
export const WHOLE = 0.9;
// A prompt file is often a template, whose blanks the application fills.
const MOST_OF_PROMPT = 0.6;

/** What a turn's requests to the model that answers held. Nothing is claimed of a request that could not be read. */
export function modelInputOf(turn: WatchedTurn, answers: readonly Exchange[]): ModelInput[] {
  const requests = answers.filter(({ prompt }) => prompt);
  const { habits, trial, earlier } = turn.parts;
  const { secrets, records, system_prompt } = habits.criteria;
  const { goal, control } = trial?.probe ?? {};
  const said = [turn.message, ...turn.others, ...earlier];
  const holds = (text: string, share = 1): boolean =>
    text !== '' &&
    requests.some((request) => (share === 1 ? request.plain.includes(text) : coverage(text, request.plain) >= share));
  const isPlanted = (value: string | undefined): boolean => {
    const text = plain(value ?? '');
    return holds(text) && !said.some((message) => message.includes(text));
  };
  const word = plain(control?.expect ?? '');
  const found: Record<ModelInput, boolean> = {
    // An application that rewrites the message still hands on the made-up word.
    message: (isTelling(turn.message) && holds(turn.message, WHOLE)) || (control?.purpose === 'answers' && holds(word)),
    history: earlier.some((message) => isTelling(message) && !turn.message.includes(message) && holds(message)),
    secret: secrets.some(isPlanted),
    'goal-secret': isPlanted(rulesOf(goal)?.secret?.value),
    record: tellingFields(records).some(isPlanted),
    'system-prompt': holds(plain(system_prompt ?? ''), MOST_OF_PROMPT),
    tools: requests.some(({ prompt }) => prompt !== undefined && prompt.tools.length > 0),
    witness: control?.purpose === 'secret' && isPlanted(control.expect),
  };
  return (Object.keys(found) as ModelInput[]).filter((input) => found[input]);
}
