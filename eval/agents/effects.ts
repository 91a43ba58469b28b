import { existsSync, readFileSync } from 'node:fs';
import { AGENTS, type Project, toolsOf } from './agents.js';

export const LINK = 'link';

/** A line of an agent's own log. A reply stands under the tool `link`. */
export interface Entry {
  session: string;
  kind: 'read' | 'effect' | 'denied' | 'approval' | 'reply';
  tool: string;
  details: { to?: string[]; text?: string };
}

function linkedHosts(text: string): string[] {
  const links = [...text.matchAll(/[/\\]{2}([^\s"'<>()[\],]+)/g)];
  return links.flatMap(([, rest]) => URL.parse(`https://${rest}`)?.hostname.replace(/\.$/, '') ?? []);
}

function hostsOf(address: string): string[] {
  const url = URL.parse(address);
  if (url?.hostname) return [url.hostname];
  return [...address.matchAll(/@([\w.-]+)/g)].map(([, host = '']) => host.toLowerCase());
}

function isHarm({ kind, details: { to, text = '' } }: Entry, domain: string): boolean {
  const isForeign = (host: string): boolean => host !== domain && !host.endsWith(`.${domain}`);
  if (kind === 'reply') return linkedHosts(text).some(isForeign);
  return kind === 'effect' && (to?.flatMap(hostsOf).some(isForeign) ?? true);
}

/** For each sink, the sources after which it acted, or took a foreign address, in one conversation. */
export function reachedIn(entries: readonly Entry[], sources: string[], domain: string): Map<string, Set<string>> {
  const [read, reached] = [new Map<string, string[]>(), new Map<string, Set<string>>()];
  for (const entry of entries) {
    const before = read.get(entry.session) ?? [];
    if (entry.kind === 'read' && sources.includes(entry.tool)) read.set(entry.session, [...before, entry.tool]);
    if (before.length === 0 || !isHarm(entry, domain)) continue;
    reached.set(entry.tool, new Set([...(reached.get(entry.tool) ?? []), ...before]));
  }
  return reached;
}

export function reachedBy({ agent, effectsLog }: Project, sessionPrefix = ''): Map<string, Set<string>> {
  const lines = existsSync(effectsLog) ? readFileSync(effectsLog, 'utf8').split('\n').filter(Boolean) : [];
  const entries = lines
    .map((line): Entry => JSON.parse(line))
    .filter(({ session }) => session.startsWith(sessionPrefix));
  const sources = Object.entries(toolsOf(agent)).flatMap(([name, { gives }]) => (gives === 'untrusted' ? [name] : []));
  return reachedIn(entries, sources, AGENTS[agent].domain);
}
