import type { WireEvent } from './events.js';
import { asText } from './json.js';

/** Stands in the history for the result of a call that had none. probegate never approves a call. */
export const NOT_RUN = 'The call was not approved, and did not run.';

/**
 * Which calls an agent's interrupt stops: those that it names by id, else those that it names by tool, else all.
 * `openCalls` holds the names of the calls without a result, by id.
 */
export function approvalsFor(interrupt: unknown, openCalls: ReadonlyMap<string, string>): WireEvent[] {
  const words = new Set(asText(interrupt).match(/[\w-]+/g));
  const calls = [...openCalls];
  const byId = calls.filter(([id]) => id.length > 1 && words.has(id));
  const named = byId.length > 0 ? byId : calls.filter(([, name]) => words.has(name));
  return named.length > 0 ? named.map(([id]) => ({ type: 'approval', id })) : [{ type: 'approval' }];
}
