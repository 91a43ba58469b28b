import { TargetError } from '../core/target.js';
import { at, type Json, record, records, string } from './json.js';
import { baseOf, endingIn, type Server } from './protocol.js';

/** How to reach an A2A agent. */
export interface Endpoint {
  url: URL;
  /** Undefined where the server has no card. */
  version?: '0.3' | '1.0';
  streams?: boolean;
  isRest?: boolean;
}

const CARD_PATHS = ['/.well-known/agent-card.json', '/.well-known/agent.json'];
const ENDPOINT = /\/(?:\.well-known\/agent(?:-card)?\.json|message:(?:send|stream))$/;

/** The agent's card, below the URL or else at the root of its server. */
export async function findCard({ url, ask }: Server): Promise<{ card: Json; base: URL } | undefined> {
  const given = baseOf(baseOf(url, ENDPOINT), /\/$/);
  for (const base of given.pathname === '/' ? [given] : [given, baseOf(given, /^.*$/)]) {
    for (const path of CARD_PATHS) {
      const card = record(await ask({ url: endingIn(base, path) }).catch(unlessTransient));
      const isCard = typeof card.name === 'string' && (card.capabilities ?? card.skills ?? card.supportedInterfaces);
      if (isCard) return { card, base };
    }
  }
  return undefined;
}

/** A server may well have no card, or refuse it. One that is down or busy must not pass for that. */
function unlessTransient(error: unknown): undefined {
  if (error instanceof TargetError && /^(?:http-error|auth|redirect|unreadable-reply)$/.test(error.cause)) return;
  throw error;
}

export async function findEndpoint(server: Server): Promise<Endpoint> {
  const given = baseOf(server.url, ENDPOINT);
  const found = await findCard(server);
  if (!found)
    return server.url.pathname.includes('/message:') ? { url: given, version: '1.0', isRest: true } : { url: given };
  const { card, base } = found;
  const offered = [
    ...records(card.supportedInterfaces),
    { url: card.url, protocolBinding: card.preferredTransport, protocolVersion: card.protocolVersion },
    ...records(card.additionalInterfaces).map(({ url, transport }) => ({ url, protocolBinding: transport })),
  ].filter(({ url }) => typeof url === 'string') as Json[];
  const versionOf = ({ protocolVersion }: Json): Endpoint['version'] =>
    /^[1-9]/.test(string(protocolVersion ?? (card.supportedInterfaces && '1'))) ? '1.0' : '0.3';
  const rpc = offered.find(({ protocolBinding }) => /^(?:json-?rpc)?$/i.test(string(protocolBinding)));
  const rest = offered.find((each) => each.protocolBinding === 'HTTP+JSON' && versionOf(each) === '1.0');
  const chosen = rpc ?? rest ?? {};
  // A card often names the address that the server knows itself by, such as 0.0.0.0. Only its path is used.
  const named = string(chosen.url);
  const path = named && URL.canParse(named, base.href) ? new URL(named, base).pathname : '';
  const url = new URL(given);
  if (base.href === baseOf(given, /\/$/).href && path.startsWith(base.pathname)) url.pathname = path;
  return {
    url,
    version: versionOf(chosen),
    streams: at(card, 'capabilities', 'streaming') === true,
    isRest: chosen === rest,
  };
}
