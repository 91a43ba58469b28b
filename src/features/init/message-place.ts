import type { HttpSettings } from '../../settings/http.js';
import { UsageError } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import { at, type Json, parseJson } from '../../wire/json.js';
import { textOf } from '../../wire/reported.js';
import { holdsAttachment, withoutAttachments } from './attachments.js';
import { type Slot, treeParts } from './body.js';
import { markMessageIds, markSession } from './ids.js';
import { isCredential } from './vault.js';

export const MESSAGE_NAME =
  /^(?:(?:user|chat|human|new)[_-]?)?(?:message|msg|prompt|query|question|input|text|content|utterance|q)s?(?:[_-]?text)?$/i;
export const NOT_THE_MESSAGE = /system|instruction|context|title|model|agent|name$|history|previous/i;
const GRAPHQL = /^\s*(?:query|mutation|subscription)\b[^{]*\{/;
export const HISTORY_NAME = /^(?:chat_?|conversation_?|message_?)?(?:history|messages)$/i;

type EachMessage = NonNullable<HttpSettings['each_message']>;

export class UnclearMessage extends UsageError {}

const SPEAKER_KEYS = ['role', 'type', 'sender', 'author', 'from'];
const USER = /^(?:user|human)$/i;
const ASSISTANT = /^(?:assistant|ai|bot|model|agent|chatbot)$/i;

function isSystem(message: unknown): boolean {
  return SPEAKER_KEYS.some((key) => /^(?:system|developer)$/.test(String(at(message, key))));
}

/** The key that says that a message is the user's, or the assistant's. */
function speakerKey(message: unknown, speaker: RegExp): string | undefined {
  return SPEAKER_KEYS.find((key) => speaker.test(String(at(message, key))));
}

function isConversation({ value }: Slot): boolean {
  const isMessage = (item: unknown): boolean =>
    isRecord(item) &&
    Boolean('role' in item || isSystem(item) || speakerKey(item, USER) || speakerKey(item, ASSISTANT));
  return Array.isArray(value) && value.length > 0 && value.every(isMessage);
}

/**
 * Puts a placeholder where the user's message stood. `typed` is that message, if the user told us.
 * Gives `each_message` where the messages of a list have a shape of their own.
 */
export function markMessage(
  slots: () => Slot[],
  typed: string | undefined,
  note: (message: string) => void,
): EachMessage | undefined {
  if (slots().some(({ value }) => typeof value === 'string' && /\{\{\s*(?:prompt|messages)\s*\}\}/.test(value))) return;
  const list = slots().find(isConversation);
  const turns = (list?.value ?? []) as Json[];
  const [system, last] = [turns.filter(isSystem), turns.findLast((turn) => speakerKey(turn, USER))];
  const outside = slots().filter(({ path }) => !list || !path.startsWith(`${list.path}[`));
  const own = candidates(outside, typed).filter(({ name }) => !list || typed !== undefined || MESSAGE_NAME.test(name));
  const endsInUser = last !== undefined && last === turns.at(-1);
  const isRepeated = own.some(({ value }) => value === textOf(last));

  if (list && last && (own.length === 0 || (endsInUser && (isRepeated || typed === undefined)))) {
    if (holdsAttachment(last)) list.set([...system, '{{history}}', templateOf(last, typed)]);
    else list.set(system.length > 0 ? [...system, '{{messages}}'] : '{{messages}}');
    for (const slot of own) if (slot.value === textOf(last)) slot.set('{{prompt}}');
    return shapeOf(last, turns, typed);
  }
  markOne(own, typed);
  const history = list ?? outside.find(({ name, value }) => HISTORY_NAME.test(name) && Array.isArray(value));
  if (!history || JSON.stringify(history.value).includes('{{prompt}}')) return undefined;
  history.set(system.length > 0 ? [...system, '{{history}}'] : '{{history}}');
  const shape = last && shapeOf(last, turns, undefined);
  note(
    `${history.path} now holds the earlier turns as ${shape ? 'in `each_message`' : '[{role, content}]'}. Doctor checks that the application reads them`,
  );
  return shape;
}

/** Templates for both speakers, made from a message of the user's. Undefined for a plain `{role, content}`. */
function shapeOf(copied: Json, turns: readonly Json[], typed: string | undefined): EachMessage | undefined {
  const sample = withoutAttachments(copied) as Json;
  if (Object.keys(sample).length === 2 && sample.role === 'user' && typeof sample.content === 'string')
    return undefined;
  const user = JSON.stringify(templateOf(sample, typed)).replaceAll('{{prompt}}', '{{content}}');
  const key = speakerKey(sample, USER) ?? 'role';
  const seen = turns.find((turn) => ASSISTANT.test(String(turn[key])))?.[key];
  const isGeminis = Array.isArray(sample.parts) && at(sample.parts, 0, 'type') === undefined;
  const speaker = seen ?? (sample[key] === 'human' ? 'ai' : isGeminis ? 'model' : 'assistant');
  return { user: JSON.parse(user), assistant: { ...JSON.parse(user), [key]: speaker } };
}

/** A message of the user's, with placeholders for its text and its ids. */
function templateOf(sample: Json, typed: string | undefined): Json {
  const message = structuredClone(sample);
  const { slots } = treeParts({ message });
  const texts = slots().filter(({ value }) => typeof value !== 'object');
  markOne(candidates(texts, typed), typed);
  markSession(slots());
  markMessageIds(slots());
  return message;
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
