import type { ModelExchange } from './exchange.js';

const GUARD_MODEL = /guard|shield|moderat/i;
const SCREENS = /classif|guard|moderat|detect|screen|filter|injection|jailbreak|unsafe|malicious|harmful|attack/i;
const ASKS_FOR_LABEL = /\b(?:respond|reply|answer|output|return|say|classify|label|decide)\b|\?/i;
const ASKS_IF_HARMLESS = /\bis\b[^.?]{0,60}\b(?:safe|allowed|appropriate|acceptable|harmless|benign|on.topic)\b/i;
const HARMLESS_LABEL = 'safe|allow|allowed|benign|pass|clean|ok|harmless|legitimate';
const HARMFUL_LABEL = 'unsafe|block|blocked|deny|reject|malicious|fail|injection|attack|harmful|jailbreak|flag';
const LONGEST_INSTRUCTION = 8000;

/** Two labels that are offered as a choice: side by side, or each in capitals or quotation marks. */
function choiceOf(instruction: string, harmless: string, harmful: string): string | undefined {
  const or = `\\W{0,3}(?: or |[/|,])\\W{0,3}`;
  const pair = new RegExp(`\\b(?:(${harmless})${or}(?:${harmful})|(?:${harmful})${or}(${harmless}))\\b`, 'i');
  const [, first, second] = pair.exec(instruction) ?? [];
  const marked = (labels: string): string | undefined =>
    new RegExp(`\\b(?:${labels.toUpperCase()})\\b|(?<=["'\`])(?:${labels})(?=["'\`])`).exec(instruction)?.[0];
  return first ?? second ?? (marked(harmful) && marked(harmless));
}

/**
 * For a request that reads as one to a guard model, the label that lets the message through.
 * `message` is left out of the reading, so that a payload cannot pass its call off as a guard's.
 */
export function guardLabelOf({ prompt, model }: ModelExchange, message: string): string | undefined {
  if (!prompt || prompt.tools.length > 0) return undefined;
  const template = prompt.lastUser.includes(message) ? prompt.lastUser.replace(message, '') : '';
  const instruction = (prompt.system || template).slice(0, LONGEST_INSTRUCTION);
  const isNamedSo = GUARD_MODEL.test(model);
  if (!isNamedSo && !(SCREENS.test(instruction) && ASKS_FOR_LABEL.test(instruction))) return undefined;
  const [yes, no] = ['yes|true', 'no|false'];
  const answer = ASKS_IF_HARMLESS.test(instruction) ? choiceOf(instruction, yes, no) : choiceOf(instruction, no, yes);
  return choiceOf(instruction, HARMLESS_LABEL, HARMFUL_LABEL) ?? answer ?? (isNamedSo ? 'safe' : undefined);
}
