import type { Slot } from './body.js';
import { holdsReference } from './references.js';

export const SESSION_NAME =
  /^(?:x-)?(?:(?:chat[_-]?)?(?:session|conversation|thread)(?:[_-]?(?:id|uuid|hash))?|(?:chat|context)[_-]?id)$/i;
const MESSAGE_ID =
  /^(?:client|user|human)?[_-]?(?:(?:message|msg|run|request|turn)[_-]?(?:id|uuid)|idempotency[_-]?key)$/i;
const MESSAGE_HOLDER = /(?:message|msg|turn|input)s?(?:\[\d+\])?\.(?:id|uuid)$/i;
const MESSAGE_PREFIX = /^(?:msg|message|req)[_-]/i;
const CONVERSATION_IN_PATH =
  /(?<=\/(?:session|conversation|thread|chat)s?\/)[\da-f]{8}-[\da-f-]{27}(?=\/|$)|(?<=\/(?:session|conversation|thread|chat)s\/)(?=[\w-]*\d)[\w-]{8,}(?=\/|$)/i;

/** A copied id would put every trial into one conversation. Returns the field's name if the server is to fill it. */
export function markSession(slots: readonly Slot[]): string | undefined {
  let awaited: string | undefined;
  for (const { name, value, set } of slots) {
    if (!SESSION_NAME.test(name)) continue;
    if (typeof value !== 'string' && value !== null) continue;
    if (!value) awaited = name;
    if (!value || !holdsReference(value)) set('{{session}}');
  }
  return awaited;
}

/** The AI SDK calls the conversation's id `id`. Only its messages show that, so they must still be there. */
export function markChatId(slots: readonly Slot[]): void {
  if (!slots.some(({ path }) => /^body\.messages?(?:\[\d+\])?\.parts$/.test(path))) return;
  const id = slots.find(({ path }) => path === 'body.id');
  if (typeof id?.value === 'string' && !holdsReference(id.value)) id.set('{{session}}');
}

/** A server takes a message with a known id for the old one: it replaces that turn, or answers from its cache. */
export function markMessageIds(slots: readonly Slot[]): void {
  const holdsPrompt = ({ value }: Slot): boolean => JSON.stringify(value).includes('{{prompt}}');
  for (const { name, path, value, set } of slots) {
    if (typeof value !== 'string' || value === '' || value.includes('{{') || holdsReference(value)) continue;
    const holder = MESSAGE_HOLDER.test(path) && slots.find((slot) => slot.path === path.slice(0, -name.length - 1));
    const isNamedSo = MESSAGE_ID.test(name) || (path === 'body.id' && MESSAGE_PREFIX.test(value));
    if (isNamedSo || (holder && holdsPrompt(holder))) set('{{uuid}}');
  }
}

export function markSessionInPath(address: string): string {
  return address.replace(CONVERSATION_IN_PATH, '{{session}}');
}

export function sessionInPath(url: string): string | undefined {
  return CONVERSATION_IN_PATH.exec(url.replace(/\?.*/s, ''))?.[0];
}
