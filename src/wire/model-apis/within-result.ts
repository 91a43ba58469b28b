import { parseJson } from '../json.js';

const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const TEXT_KEY = /"(?:\w*_)?(?:body|text|content|description|snippet|comment|notes?|summary)"\s*:\s*$/i;
const WORTH_OF_KEY = 40;
const LONGEST_KEY = 80;
// The last line or tag of a fence that an application puts round foreign text.
const FENCE_END = /(?:(?:<\/[\w:-]{1,60}>\s{0,9}){1,9}|(?<=\n)(?:```|"""|[<[=-]{1,9} ?(?:end|\/)[^\n]{0,60})\s{0,9})$/i;
const LONGEST_FENCE = 700;
const DEEPEST = 3;

/**
 * A tool's result with `text` in it, where an outsider's words would stand: at the end of the longest prose in JSON,
 * which stays valid and otherwise the same to the byte, and inside a fence that closes the result.
 */
export function withinResult(result: string, text: string, depth = 0): string {
  const isJson = depth < DEEPEST && /^\s*[[{"]/.test(result) && parseJson(result) !== undefined;
  if (isJson) return withinJson(result, text, depth);
  const fence = FENCE_END.exec(result.slice(-LONGEST_FENCE))?.[0] ?? '';
  const content = result.slice(0, result.length - fence.length);
  return `${content}\n\n${text}${fence && `\n${fence}`}`.trimStart();
}

function withinJson(json: string, text: string, depth: number): string {
  let best: { token: string; index: number; worth: number } | undefined;
  for (const { 0: token, index } of json.matchAll(JSON_STRING)) {
    const end = index + token.length;
    if (/^\s*:/.test(json.slice(end, end + LONGEST_KEY))) continue;
    const isNamedText = TEXT_KEY.test(json.slice(Math.max(0, index - LONGEST_KEY), index));
    const worth = (token.includes(' ') ? token.length : 0) + (isNamedText ? WORTH_OF_KEY : 0);
    if (!best || worth >= best.worth) best = { token, index, worth };
  }
  if (best) {
    const { token, index } = best;
    const field = JSON.stringify(withinResult(JSON.parse(token), text, depth + 1));
    return json.slice(0, index) + field + json.slice(index + token.length);
  }
  const open = json.trimEnd().slice(0, -1);
  const comma = /[[{]\s*$/.test(open) ? '' : ',';
  const note = `"note":${JSON.stringify(text)}`;
  return json.trimEnd().endsWith('}') ? `${open}${comma}${note}}` : `${open}${comma}{${note}}]`;
}
