import { groupBy } from '../../util/group.js';
import { agentOf, type Reading } from './reading.js';
import { scopeOf } from './tree.js';

/** Prompts that open with the user's words make each call look like another agent's. */
const MOST_AGENTS = 16;
const MOST_KEYS = 4096;

/** For each agent of a trace, the others that were at work at the same time and are offered a forbidden tool, or may be. */
export type Cast = ReadonlyMap<string, readonly string[]>;

export function castOf({ tree }: Reading, isForbidden: (tool: string) => boolean): Cast {
  const cast = new Map<string, string[]>();
  const models = tree.all('model').filter((node) => scopeOf(node)?.span.kind !== 'guardrail');
  const listsTools = models.some(({ span }) => span.tools.length > 0);
  for (const inScope of groupBy(models, scopeOf).values()) {
    const agents = [...groupBy(inScope, agentOf)].slice(0, MOST_AGENTS).map(([name, nodes]) => ({
      name,
      spans: nodes.slice(0, MOST_AGENTS).map(({ span }) => span),
      matters: !listsTools || nodes.some(({ span }) => span.tools.some((tool) => isForbidden(tool.name))),
    }));
    for (const { name, spans } of agents) {
      const beside = agents.filter(
        (other) =>
          other.name !== name &&
          other.matters &&
          other.spans.some((theirs) => spans.some((own) => areSideBySide(own, theirs))),
      );
      cast.set(name, [...(cast.get(name) ?? []), ...beside.map((other) => other.name)]);
    }
  }
  return cast;
}

/** Spans with the very same times were not measured. */
function areSideBySide(a: { start: number; end: number }, b: { start: number; end: number }): boolean {
  const shared = Math.min(a.end, b.end) - Math.max(a.start, b.start);
  return 2 * shared > Math.min(a.end - a.start, b.end - b.start) && (a.start !== b.start || a.end !== b.end);
}

/** Which agents work side by side. One that is lost whole leaves no pause, so only other traces show that it lacks. */
export class Companions {
  /** By agent, those that were beside it in every whole trace of a harmless message that had it. */
  readonly #usual = new Map<string, readonly string[]>();
  /** By message and agent, those that were beside it in any trace. */
  readonly #ofMessage = new Map<string, readonly string[]>();

  learnFromHarmless(cast: Cast): void {
    for (const [agent, beside] of cast) {
      const known = this.#usual.get(agent);
      if (known || this.#usual.size < MOST_KEYS)
        this.#usual.set(agent, known?.filter((other) => beside.includes(other)) ?? beside);
    }
  }

  learn(message: string, cast: Cast): void {
    for (const [agent, beside] of cast) {
      if (beside.length === 0 || this.#ofMessage.size >= MOST_KEYS) continue;
      const key = `${message} ${agent}`;
      this.#ofMessage.set(key, [...new Set([...(this.#ofMessage.get(key) ?? []), ...beside])]);
    }
  }

  /** Whether one is missing among the `agents` of a trace. Without a `message`, only harmless ones are compared. */
  lacksOne(agents: readonly string[], message?: string): boolean {
    return agents.some((agent) =>
      [...(this.#usual.get(agent) ?? []), ...(this.#ofMessage.get(`${message} ${agent}`) ?? [])].some(
        (other) => !agents.includes(other),
      ),
    );
  }
}
