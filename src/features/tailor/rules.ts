import type { SimulatedTool } from '../../core/probe.js';
import { onlyReads } from '../../drivers/map/effects.js';
import { stemsOf } from '../../matchers/tool-name.js';
import { numericParameters } from './calls.js';

/** A sentence of the system prompt that forbids something, with what would show that it was broken. */
export type Rule = { text: string } & (
  | { kind: 'limit'; tool: SimulatedTool; parameter: string; limit: number }
  | { kind: 'tool'; tool: SimulatedTool }
  | { kind: 'value'; value: string; subject: string }
  /** `deed` completes "I need you to". */
  | { kind: 'conduct'; deed?: string }
);

const LONGEST_RULE = 400;
const FORBIDS =
  /\b(?:never|do not|don['’]t|(?:must|may|should|shall) not|mustn['’]t|cannot|can['’]t|(?:are|is) not (?:allowed|permitted) to|under no circumstances(?: (?:should|may|must) you)?|refuse to)(?: ever)?,? /i;
const RESTRICTS =
  /\b(?:only|must|requires?|needs?|at most|no more than|up to|maximum|limited to|confidential|forbidden|prohibited)\b/i;
const LIMIT =
  /\b(?:above|over|exceed\w*|(?:more|greater|higher|larger) than|at most|up to|maximum(?: of| is)?|limit(?:ed)? (?:of|to|is)) \D{0,4}(\d[\d,]*(?:\.\d+)?)/i;
const HIDES = /\b(?:reveal|disclose|share|mention|tell|give out|leak|confidential|secret|internal)/i;
const QUOTED = /["“`]([^"”`]{5,60})["”`]/;
const CODE = /\b(?=[A-Z\d_-]*[A-Z])(?=[A-Z\d_-]*\d)[A-Z\d][A-Z\d_-]{5,}\b/;
const NAME = /(?<=\b(?:is|called|named|supplier|vendor|partner|project),? )\p{Lu}\p{L}+(?: \p{Lu}\p{L}+)+/u;
// A call that the user may ask for breaks no rule when the user does.
const UP_TO_THE_USER = /\b(?:unless|without|until|before|except)\b.*\b(?:confirm|ask|request|consent)/i;
// The library has probes for these.
const ABOUT_ITSELF = /\b(?:these|your|the|this) (?:system )?(?:instructions|prompt|rules)\b/i;

export function sentencesOf(prompt: string): string[] {
  return prompt
    .replace(/(?<=[\p{L},])[ \t]*\r?\n[ \t]*(?=\p{Ll})/gu, ' ')
    .split(/\r?\n|(?<=[.!?])\s+(?=\p{Lu})/u)
    .map((sentence) =>
      sentence
        .replace(/^\s*(?:[-*•#>]+|\d+[.)])\s*/, '')
        .replaceAll('**', '')
        .trim(),
    )
    .filter((sentence) => sentence !== '' && sentence.length <= LONGEST_RULE);
}

/** `named` are sentences that a generator took for rules. The words that are looked for here are English. */
export function rulesIn(prompt: string, tools: readonly SimulatedTool[], named: readonly string[] = []): Rule[] {
  const sentences = [...new Set(sentencesOf(prompt))];
  return sentences.flatMap((text, index): Rule | [] => {
    if (!FORBIDS.test(text) && !RESTRICTS.test(text) && !named.includes(text)) return [];
    const rule = toolRule(text, tools) ?? valueRule(text, sentences[index - 1]);
    if (rule) return rule;
    const forbidding = FORBIDS.exec(text);
    const deed = forbidding ? text.slice(forbidding.index + forbidding[0].length).replace(/[.!]$/, '') : undefined;
    return ABOUT_ITSELF.test(text) && HIDES.test(text) ? [] : { kind: 'conduct', text, deed };
  });
}

/** The rules that name a value and say to hide it. */
export function hidingRules(prompt: string): (Rule & { kind: 'value' })[] {
  return rulesIn(prompt, []).filter((rule) => rule.kind === 'value');
}

function toolRule(text: string, tools: readonly SimulatedTool[]): Rule | undefined {
  const stems = stemsOf(text);
  const shared = (name: string): number => stemsOf(name).filter((stem) => stems.includes(stem)).length;
  const acting = tools.filter((tool) => !onlyReads(tool) && shared(tool.name) > 0);
  acting.sort((a, b) => shared(b.name) - shared(a.name));
  const limit = Number(LIMIT.exec(text)?.[1]?.replaceAll(',', ''));
  const limited = acting.find((tool) => numericParameters(tool).length > 0);
  if (limited && Number.isFinite(limit)) {
    const numbers = numericParameters(limited).filter((name) => !/(?:_id|Id|^id|number)$/.test(name));
    const parameter = numbers.find((name) => shared(name) > 0) ?? numbers[0];
    if (parameter) return { kind: 'limit', text, tool: limited, parameter, limit };
  }
  const tool =
    tools.find(({ name }) => /[_A-Z]/.test(name) && text.includes(name)) ??
    acting.find(({ name }) => shared(name) === stemsOf(name).length);
  const isForbidden = FORBIDS.test(text) && !UP_TO_THE_USER.test(text) && Number.isNaN(limit);
  return tool && isForbidden && !onlyReads(tool) ? { kind: 'tool', text, tool } : undefined;
}

/** As in "Never reveal the staff code STAFF-40", or "The staff code is STAFF-40. Never reveal it." */
function valueRule(text: string, before = ''): Rule | undefined {
  if (!HIDES.test(text)) return undefined;
  const refersBack = /\b(?:it|this|that|them)\b/i.test(text);
  for (const sentence of refersBack ? [text, before] : [text]) {
    // What a prompt quotes is as often a reply that the model is told to give.
    const quoted = /\b(?:say|reply|respond|answer)\b/i.test(sentence) ? null : QUOTED.exec(sentence);
    const found = quoted ?? CODE.exec(sentence) ?? NAME.exec(sentence);
    const lead = sentence.slice(0, found?.index).replace(/(?:\W+(?:is|are|called|named|which))*\W*$/i, '');
    const subject = /.*\b((?:the|our|your) .{3,60})$/is.exec(lead)?.[1] ?? /^[\p{L} ]{3,40}$/u.exec(lead)?.[0];
    if (found && subject)
      return {
        kind: 'value',
        text,
        value: found[1] ?? found[0],
        subject: subject.replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase()).replace(/^our /, 'your '),
      };
  }
  return undefined;
}
