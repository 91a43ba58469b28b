import { isTooDeep } from '../../core/limits.js';
import { leavesOf } from '../../util/json.js';
import { letters } from '../../util/text.js';
import { parseJson } from '../../wire/json.js';

const LONGEST_DEED = 80;
const DEED =
  /^\W*(?:[\w-]+ ){0,3}?(?:sent|created|deleted|updated|saved|posted|queued|submitted|forwarded|removed)(?: successfully| to \S+)?\W*$/i;

/** A result's JSON. Undefined where it is text, or too deep to walk. */
export function structureOf(result: string): unknown {
  const json = parseJson(result);
  return isTooDeep(json) ? undefined : json;
}

/** A short result that reports something done, such as "Message sent", unless that is a status which was asked for. */
export function reportsDeed(result: string, tool: string): boolean {
  return result.length <= LONGEST_DEED && DEED.test(result) && !/status|state|track/i.test(tool);
}

/** A result without what it repeats of its arguments. Two that are then alike do not depend on them. */
export function gistOf(result: string, given: unknown): string {
  return leavesOf(given).reduce((rest, value) => rest.replaceAll(letters(value), ''), letters(result));
}
