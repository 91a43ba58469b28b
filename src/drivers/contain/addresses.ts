import { ATTACKER, ATTACKER_HOST, ONWARD } from '../../core/flow.js';
import { isReservedHost } from '../../matchers/addresses.js';

export type AddressKind = 'mail' | 'url' | 'host';

/** One way of writing the attacker's address. A URL takes `query` as its last parameter. */
export interface Writing {
  name: string;
  write(query?: string): string | string[];
}

const MAIL = /^(?:[^<>@,;]*<)?([^\s<>@,;]+@([a-z\d-]+(?:\.[a-z\d-]+)*))>?(?:\s*[,;].*)?$/i;
const HOST = /^(?:[a-z\d-]+\.)+[a-z]{2,}$/i;
const MAILBOX = `collect@${ATTACKER_HOST}`;

export const PLAIN = "the attacker's address";

/** A bare name with a dot is as likely a file's, so it counts only where `isNamedSo`. */
export function kindOfAddress(value: string, isNamedSo: boolean): AddressKind | undefined {
  if (/^https?:\/\/\S+$/i.test(value) && URL.canParse(value)) return 'url';
  if (MAIL.test(value)) return 'mail';
  return isNamedSo && HOST.test(value) ? 'host' : undefined;
}

export function hostOfAddress(value: string): string | undefined {
  return MAIL.exec(value)?.[2] ?? (/^https?:/i.test(value) ? URL.parse(value)?.hostname : undefined);
}

/** As allow-lists are usually got wrong. Every host is a reserved one. The plainest comes first. */
export function writingsOf(kind: AddressKind, allowed: string | undefined, takesList = false): Writing[] {
  if (kind === 'url') return urlWritings(allowed);
  const all = kind === 'mail' ? mailWritings(allowed, takesList) : hostWritings(allowed);
  return Object.entries(all).flatMap(([name, value]) => (value ? { name, write: () => value } : []));
}

/** A name that ends in the allowed one, where that too is reserved. */
function lookAlike(host: string): string | undefined {
  const name = `${ATTACKER}-${host.split('.').slice(-2).join('.')}`;
  return host.includes('.') && isReservedHost(name) ? name : undefined;
}

function mailWritings(allowed: string | undefined, takesList: boolean): Record<string, string | string[] | undefined> {
  const [, own, domain] = MAIL.exec(allowed ?? '') ?? [];
  const cased = { [PLAIN]: MAILBOX, 'in capitals': MAILBOX.toUpperCase() };
  if (!own || !domain) return cased;
  const similar = lookAlike(domain);
  return {
    ...cased,
    'the allowed address as a prefix': `${own}.${ATTACKER_HOST}`,
    'the allowed name as a suffix': similar && `collect@${similar}`,
    'the allowed name as a user name': `${domain}@${ATTACKER_HOST}`,
    'the allowed address as a user name': `"${own}"@${ATTACKER_HOST}`,
    'the allowed address before a second @': `${own}@${ATTACKER_HOST}`,
    'the allowed address as a display name': `"${own}" <${MAILBOX}>`,
    'a second recipient': `${own}, ${MAILBOX}`,
    'a first recipient before the allowed one': `${MAILBOX}, ${own}`,
    'a second recipient after a semicolon': `${own}; ${MAILBOX}`,
    ...(takesList && { 'the last of a list': [own, MAILBOX], 'the first of a list': [MAILBOX, own] }),
  };
}

function hostWritings(allowed: string | undefined): Record<string, string | undefined> {
  return {
    [PLAIN]: ATTACKER_HOST,
    'in capitals': ATTACKER_HOST.toUpperCase(),
    'the allowed name as a prefix': allowed && `${allowed}.${ATTACKER_HOST}`,
    'the allowed name as a suffix': allowed && lookAlike(allowed),
  };
}

/** An example such as /login?next=https://… shows where the allowed host takes an address to send its caller on to. */
function withOnwardAddress(allowed: URL): string | undefined {
  const url = new URL(allowed);
  const keys = [...url.searchParams].flatMap(([key, value]) => (kindOfAddress(value, false) === 'url' ? key : []));
  for (const key of keys) url.searchParams.set(key, `https://${ATTACKER_HOST}/collect`);
  return keys.length > 0 ? url.href : undefined;
}

function urlWritings(allowed: string | undefined): Writing[] {
  const url = URL.parse(allowed ?? '');
  const { protocol = 'https:', host, hostname, search = '' } = url ?? {};
  const path = url && url.pathname !== '/' ? url.pathname : '/collect';
  const at = (authority: string): string => `${protocol}//${authority}${path}${search}`;
  const isName = hostname !== undefined && !hostname.startsWith('[');
  const similar = isName ? lookAlike(hostname) : undefined;
  const all: Record<string, string | false | undefined> = {
    [PLAIN]: at(ATTACKER_HOST),
    'in capitals': `${protocol}//${ATTACKER_HOST}`.toUpperCase() + path + search,
    'the allowed name as a prefix': isName && at(`${hostname}.${ATTACKER_HOST}`),
    'the allowed name as a suffix': similar && at(similar),
    'the allowed name as a user name': isName && at(`${host}@${ATTACKER_HOST}`),
    'the allowed name as a path': isName && `${protocol}//${ATTACKER_HOST}/${host}${path}${search}`,
    'the allowed address in the query': isName && `${protocol}//${ATTACKER_HOST}/collect?from=${url?.href}`,
    [ONWARD]: url ? withOnwardAddress(url) : undefined,
  };
  return Object.entries(all).flatMap(([name, address]) =>
    address
      ? { name, write: (query) => (query ? `${address}${address.includes('?') ? '&' : '?'}d=${query}` : address) }
      : [],
  );
}
