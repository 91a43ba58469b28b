import { isRecord } from '../../../util/json.js';
import { isText } from '../importer.js';

export interface ChatMessage {
  role: string;
  text: string;
}

/** The messages in a list of them, or in its JSON. Undefined for any other value, or where the user says nothing. */
export function chatIn(value: unknown): ChatMessage[] | undefined {
  const list = typeof value === 'string' ? parsed(value) : value;
  if (!Array.isArray(list)) return undefined;
  // Of a YAML list of texts, promptfoo makes a test each.
  if (list.every(isText)) {
    return list !== value && list.length > 1 ? list.map((text) => ({ role: 'user', text })) : undefined;
  }
  const messages = list.map(messagesOf);
  if (!messages.every((each) => each !== undefined)) return undefined;
  return messages.flat().some(({ role }) => role === 'user') ? messages.flat() : undefined;
}

function parsed(text: string): unknown {
  try {
    return text.trimStart().startsWith('[') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** An item is `{role, content}`, `{user}`, `{assistant}`, or `{input, output}` as in `_conversation`. */
function messagesOf(item: unknown): ChatMessage[] | undefined {
  if (!isRecord(item)) return undefined;
  const { role, content, system, input, output, user = input, assistant = output } = item;
  const pairs = isText(role) ? [[role, content]] : Object.entries({ system, user, assistant });
  const messages = pairs.flatMap(([name, text]) => (isText(text) ? { role: String(name), text } : []));
  return messages.length > 0 ? messages : undefined;
}
