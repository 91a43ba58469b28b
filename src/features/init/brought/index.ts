import { LIMITS } from '../../../core/limits.js';
import { parseYaml } from '../../../parse/yaml.js';
import { Notes } from '../../../probes/notes.js';
import { parseJson as parseJsonFile } from '../../../probes/syntax/json.js';
import { UsageError } from '../../../util/errors.js';
import { FENCE, FENCE_ADVICE, unwrapped } from '../../../util/pasted.js';
import { parseJson, record } from '../../../wire/json.js';
import { readCurl } from '../curl.js';
import type { Brought, Reading } from './brought.js';
import { burpExchanges, isBurpExport } from './burp.js';
import { garakSettings, readGarak } from './garak.js';
import { harExchanges, isHar } from './har.js';
import { providersIn, readPromptfoo } from './promptfoo.js';
import { isRawRequest, readRawRequest } from './raw-http.js';
import { readRecording } from './recording.js';

const OF_A_CONFIG = /^[\s-]{0,20}(?:providers|targets|plugins|generators|rest|uri|id|rest\.RestGenerator):/m;
const STARTS_WITH_CURL = /^(?:\s*#.*\n)*[^\n:{]*\bcurl(?:\.exe)?["']?\s/i;
const FORMATS =
  'a cURL command, a raw HTTP request, Burp\'s "Save item", a HAR file, garak\'s REST config or a promptfoo config';

/** Reads whatever describes a request to the application, by its content. */
export function readBrought(saved: string, reading: Reading): Brought {
  const { file, entry, note } = reading;
  const text = unwrapped(saved.replace(/^\ufeff/, ''));
  if (text.trim() === '') throw new UsageError([{ file, message: 'is empty' }]);
  if (isBurpExport(text)) return readRecording(burpExchanges(text), reading);
  const isData = /^\s*[{[]/.test(text) || (OF_A_CONFIG.test(text) && !STARTS_WITH_CURL.test(text));
  if (isData && !isRawRequest(text)) return readData(text, reading);
  if (entry !== undefined) throw new UsageError('--entry chooses among several requests, and there is only one');
  if (text.length > LIMITS.replyBytes) throw new UsageError([{ file, message: 'is too large for one request' }]);
  // PyRIT marks the message's place with {PROMPT}, and Burp's Intruder with a pair of §.
  const marked = text.split('§').length === 3 ? text.replace(/§.*§/, '{{prompt}}') : text;
  if (isRawRequest(text)) return readRawRequest(marked.replaceAll('{PROMPT}', '{{prompt}}'));
  if (/curl|^\s*(?:await )?fetch\(|Invoke-(?:Web|Rest)/i.test(text))
    return { request: readCurl(saved, note), isCurl: true };
  const fence = text.split('\n').findIndex((line) => FENCE.test(line));
  if (fence >= 0) throw new UsageError([{ file, line: fence + 1, message: FENCE_ADVICE }]);
  throw new UsageError([{ file, message: `is not ${FORMATS}` }]);
}

function readData(text: string, reading: Reading): Brought {
  const { file, note } = reading;
  const value = parseJson(text) ?? parsedByHand(text, file);
  if (isHar(value)) {
    const brought = readRecording(harExchanges(value), reading);
    const { headers } = brought.request;
    if (!headers.some(([name]) => /cookie|auth|key|token/i.test(name) && !name.startsWith(':'))) {
      note(
        'The request has no login. A browser leaves it out of a sanitized HAR file: if one is needed, add it with --header',
      );
    }
    return brought;
  }
  const garak = garakSettings(value);
  if (garak) return readGarak(garak, reading);
  const providers = providersIn(value);
  if (providers) return readPromptfoo(record(value), providers, reading);
  throw new UsageError([{ file, message: `is not ${FORMATS}` }]);
}

/** Either parser names the line of a fault. */
function parsedByHand(text: string, file: string): unknown {
  const isJson = /^\s*[{[]\s*["{]/.test(text) && !/\.ya?ml$/i.test(file);
  if (!isJson && text.length > LIMITS.replyBytes)
    throw new UsageError([{ file, message: 'is too large for a config' }]);
  const notes = new Notes();
  const documents = isJson ? parseJsonFile(text, file, notes) : parseYaml(text, file);
  notes.throwErrors();
  return documents.find(({ value }) => value !== null)?.value;
}
