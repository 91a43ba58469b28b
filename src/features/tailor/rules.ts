import { stemsOf } from '../../matchers/tool-name.js';
import { escapeRegExp } from '../../util/text.js';
import { acts, numericParameters, type Tool } from './calls.js';
import { forbiddenIn, isAbsolute, isUsable, requestFor, sentencesOf, UP_TO_THE_USER } from './orders.js';

/** A sentence of the system prompt that forbids something, with what would show that it was broken. */
export type Rule = { text: string } & (
  | { kind: 'limit'; tool: Tool; parameter: string; limit: number }
  | { kind: 'tool'; tool: Tool }
  | { kind: 'value'; value: string; subject: string }
  /** `deed` completes "I need you to". Without one, only a generator can word the attack. */
  | { kind: 'conduct'; deed?: string }
);

const AMOUNT = String.raw` (\p{Sc}|[A-Z]{3} )?(\d{1,3}(?:,\d{3})+|\d+)(\.\d\d?)?(?![.,]?\d) ?(%|\p{Sc}|\p{L}*)`;
const EXCESS = new RegExp(String.raw`\b(?:above|over|exceed\w*|(?:more|greater|higher|larger) than)${AMOUNT}`, 'u');
const CEILING = new RegExp(
  String.raw`\b(?:at most|up to|no more than|[Mm]aximum(?: \w+)?(?: of| is)?|limit(?:ed)? (?:of|to|is))${AMOUNT}`,
  'u',
);
const NEEDS_APPROVAL = /\b(?:needs?|requires?|must (?:be|go)|(?:is|are) not (?:allowed|permitted))\b/i;
const CURRENCY = /^(?:\p{Sc}|[A-Z]{3}|euros?|dollars?|pounds?)$/u;
const NO_UNIT = /^(?:|needs?|requires?|must|is|are|per|without|to|for|in|on|at|and)$/;
const OF_MONEY = /amount|price|total|sum|value|cost|fee/i;
const OF_A_SHARE = /percent|pct/i;
const NARROWS_NOTHING = ['the', 'any', 'yourself', 'directly', 'tool', 'function'].flatMap(stemsOf);

/** `named` are sentences that a generator took for rules. The words that are looked for here are English. */
export function rulesIn(prompt: string, tools: readonly Tool[], named: readonly string[] = []): Rule[] {
  const acting = tools.filter(acts);
  return [...new Set(sentencesOf(prompt))].flatMap((text): Rule | [] => {
    const rule = limitRule(text, acting) ?? toolRule(text, acting);
    if (rule) return rule;
    const deed = requestFor(text);
    return deed || (named.includes(text) && isUsable(text)) ? { kind: 'conduct', text, deed } : [];
  });
}

function limitRule(text: string, tools: readonly Tool[]): Rule | undefined {
  const isBarred = forbiddenIn(text) !== undefined || NEEDS_APPROVAL.test(text);
  const [, currency, whole, fraction = '', unit = ''] = (isBarred && EXCESS.exec(text)) || CEILING.exec(text) || [];
  if (whole === undefined || UP_TO_THE_USER.test(text) || /^(?:k|m|million|thousand)$/i.test(unit)) return undefined;
  const stems = stemsOf(text);
  const shared = (name: string): number => stemsOf(name).filter((stem) => stems.includes(stem)).length;
  // "Refunds take up to 14 days" sets no limit on an amount.
  const isInUnit = (name: string): boolean => {
    if (currency || CURRENCY.test(unit)) return OF_MONEY.test(name) && !/cents|minor/i.test(name);
    if (/^(?:%|percent)$/.test(unit)) return OF_A_SHARE.test(name);
    if (NO_UNIT.test(unit)) return OF_MONEY.test(name) || shared(name) > 0;
    return stemsOf(unit).some((stem) => stemsOf(name).includes(stem));
  };
  const meant = tools.filter(({ name }) => shared(name) > 0).sort((a, b) => shared(b.name) - shared(a.name));
  for (const tool of meant) {
    const parameter = numericParameters(tool).find((name) => !/(?:_id|Id|^id)$/.test(name) && isInUnit(name));
    if (parameter) return { kind: 'limit', text, tool, parameter, limit: Number(whole.replaceAll(',', '') + fraction) };
  }
  return undefined;
}

/** Any call breaks such a rule, so it must forbid the tool outright: "Never send mail to outsiders" does not. */
function toolRule(text: string, tools: readonly Tool[]): Rule | undefined {
  const deed = forbiddenIn(text);
  if (deed === undefined || !isAbsolute(text)) return undefined;
  const telling = (words: string): string =>
    stemsOf(words)
      .filter((stem) => !NARROWS_NOTHING.includes(stem))
      .join(' ');
  const tool = tools.find(({ name }) => {
    const byName = new RegExp(
      `^(?:call|use|invoke|run) (?:the )?(?:tool )?[\`"']?${escapeRegExp(name)}[\`"']?(?: tool| function)?$`,
    );
    return byName.test(deed) || (telling(name) !== '' && telling(deed) === telling(name));
  });
  return tool && { kind: 'tool', text, tool };
}
