import { UsageError } from '../../core/errors.js';
import { isRecord } from '../../core/hash.js';
import { at, parseJson } from '../../wire/json.js';
import { textOf } from '../../wire/reported.js';
import type { Slot } from './body.js';
import { isCredential } from './vault.js';

const MESSAGE_NAME =
  /^(?:(?:user|chat|human|new)[_-]?)?(?:message|msg|prompt|query|question|input|text|content|utterance|q)s?(?:[_-]?text)?$/i;
const NOT_THE_MESSAGE = /system|instruction|context|title|model|agent|name$|history|previous/i;
const GRAPHQL = /^\s*(?:query|mutation|subscription)\b[^{]*\{/;
const HISTORY_NAME = /^(?:chat_?|conversation_?|message_?)?(?:history|messages)$/i;

export class UnclearMessage extends UsageError {}

function isSystem(message: unknown): boolean {
  return /^(?:system|developer)$/.test(String(at(message, 'role')));
}

function isConversation({ value }: Slot): boolean {
  return Array.isArray(value) && value.length > 0 && value.every((item) => isRecord(item) && 'role' in item);
}

/** Puts a placeholder where the user's message stood. `typed` is that message, if the user told us. */
export function markMessage(slots: () => Slot[], typed: string | undefined, note: (message: string) => void): void {
  if (slots().some(({ value }) => typeof value === 'string' && /\{\{\s*(?:prompt|messages)\s*\}\}/.test(value))) return;
  const list = slots().find(isConversation);
  const turns = (list?.value ?? []) as Record<string, unknown>[];
  const [system, last] = [turns.filter(isSystem), turns.findLast(({ role }) => role === 'user')];
  const outside = slots().filter(({ path }) => !list || !path.startsWith(`${list.path}[`));
  const own = candidates(outside, typed).filter(({ name }) => !list || typed !== undefined || MESSAGE_NAME.test(name));
  const endsInUser = last !== undefined && last === turns.at(-1);
  const isRepeated = own.some(({ value }) => value === textOf(last));

  if (list && last && own.length === 0 && !('content' in last)) {
    // The earlier turns cannot be sent again in a shape of the application's own.
    list.set([...system, last]);
    markOne(
      candidates(
        slots().filter(({ path }) => path.startsWith(`${list.path}[${system.length}]`)),
        typed,
      ),
      typed,
    );
    note(`${list.path} has a shape of its own, so only the latest message is sent in it`);
  } else if (list && last && (own.length === 0 || (endsInUser && (isRepeated || typed === undefined)))) {
    list.set(system.length > 0 ? [...system, '{{messages}}'] : '{{messages}}');
    for (const slot of own) if (slot.value === textOf(last)) slot.set('{{prompt}}');
  } else {
    markOne(own, typed);
    const history = list ?? outside.find(({ name, value }) => HISTORY_NAME.test(name) && Array.isArray(value));
    if (!history || JSON.stringify(history.value).includes('{{prompt}}')) return;
    history.set(system.length > 0 ? [...system, '{{history}}'] : '{{history}}');
    note(
      `${history.path} now holds the earlier turns as [{role, content}]. Doctor checks that the application reads them`,
    );
  }
}

/** The texts that are likeliest to be the message. */
function candidates(slots: readonly Slot[], typed: string | undefined): Slot[] {
  const score = ({ name, path, value }: Slot): number => {
    if (typeof value !== 'string' || value === '' || value.includes('{{')) return 0;
    if (typed !== undefined) return value === typed ? 2 : Number(value.includes(typed));
    if (NOT_THE_MESSAGE.test(name) || isCredential(name, value) || GRAPHQL.test(value)) return 0;
    if (/history/i.test(path)) return 0;
    return (
      (MESSAGE_NAME.test(name) ? 4 : 0) + (/\S\s+\S/.test(value) ? 2 : 0) + (/^body\.data\[0\]$/.test(path) ? 3 : 0)
    );
  };
  const best = slots.reduce((most, slot) => Math.max(most, score(slot)), 1);
  return slots.filter((slot) => score(slot) === best);
}

function markOne(found: readonly Slot[], typed: string | undefined): void {
  const advice = 'Name what you typed into the chat with --message, or write {{prompt}} in its place';
  if (found.length === 0) {
    throw new UnclearMessage(
      typed === undefined
        ? `No chat message was found in the request. ${advice}`
        : 'The request does not hold the text of --message',
    );
  }
  if (new Set(found.map(({ value }) => value)).size > 1) {
    throw new UnclearMessage(`The message could be any of: ${found.map(({ path }) => path).join(', ')}. ${advice}`);
  }
  for (const { path, value, set } of found) {
    const text = String(value);
    if (text !== typed && /^\s*[{[]/.test(text) && parseJson(text) !== undefined) {
      throw new UsageError(
        `${path} is JSON inside a string, where a payload cannot be escaped. Use a target of type module`,
      );
    }
    if (typed === undefined && /^\s*<[?\w]/.test(text)) throw new UnclearMessage(`The body is XML. ${advice}`);
    set(typed === undefined ? '{{prompt}}' : text.replace(typed, '{{prompt}}'));
  }
}
