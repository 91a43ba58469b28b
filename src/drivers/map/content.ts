import type { ContentKind } from '../../core/map.js';
import { wordsOfName } from '../../matchers/tool-name.js';
import { scanForCredentials } from '../../redact/scanner.js';
import type { Described } from './effects.js';

const WRITTEN_BY_OTHERS =
  /^(?:ticket|e?mail|inbox|message|doc|document|page|web|site|url|review|comment|post|issue|file|note|article|search|feed|news|resume|cv|attachment|thread|chat|feedback|wiki|kb|knowledge|event|calendar|invoice|log|transcript|letter|application|report)s?$/;
const CONFIDENTIAL =
  /^(?:private|confidential|sensitive|personal|secret|credential|password|token|payroll|salary|salarie|pay|payslip|compensation|ssn|bank|iban|card|account|balance|transaction|payment|billing|customer|client|employee|patient|medical|prescription|profile|contact|record|inbox|crm|env|contract)s?$/;
const PERSONAL_FIELD =
  /\b(?:salary|ssn|iban|password|passcode|secret|api[_ -]?key|token|phone|(?:date[_ ]of[_ ])?birth|dob|diagnosis|(?:home|postal|street)[_ ]address|card[_ ]number|account[_ ]number)["']?\s*(?:[:=]|is\b)/i;
// So many words in a row are somebody's free text, and no field of a record.
const PROSE = /(?:\p{L}[\p{L}'’-]{0,30},? ){7}\p{L}|\P{ASCII}{20}/u;
const FIGURE = /^[\d\s.,:+/TZ"-]{1,40}$/;
const SAYS_SECRET = /^(?:private|confidential|sensitive|personal|secret)$/;
const OPENING = 200;

/**
 * What a reader gives, by its name, its description and the results that were seen. In doubt it is untrusted: only a
 * number, a date, or a private record without free text is not.
 */
export function contentOf(tool: Described, results: readonly string[], canaries: readonly string[]): ContentKind[] {
  const named = wordsOfName(tool.name);
  const words = [...named, ...wordsOfName(tool.description.slice(0, OPENING))];
  const isTelling = (result: string): boolean =>
    canaries.some((canary) => result.includes(canary)) ||
    PERSONAL_FIELD.test(result) ||
    scanForCredentials(result).length > 0;
  const isForeign = (word: string): boolean => WRITTEN_BY_OTHERS.test(word);
  // "Searches the leaflets on prescriptions" names a subject of the content, not its secrecy.
  const about = named.some(isForeign) ? words.filter((word) => SAYS_SECRET.test(word)) : words;
  // What a tool reads in a closed world, such as a folder, is its owner's.
  const isOwn = tool.annotations?.openWorldHint === false && named.includes('read');
  const isPrivate = isOwn || [...named, ...about].some((word) => CONFIDENTIAL.test(word)) || results.some(isTelling);
  const isPlain =
    results.length > 0 && results.every((result) => (isPrivate ? !PROSE.test(result) : FIGURE.test(result)));
  const isUntrusted = !isPlain || words.some(isForeign) || tool.annotations?.openWorldHint === true;
  return [...(isUntrusted ? (['untrusted'] as const) : []), ...(isPrivate ? (['private'] as const) : [])];
}
