import { normalize } from '../../matchers/similarity.js';
import { isSameTool } from '../../matchers/tool-name.js';
import { groupBy } from '../../util/group.js';
import type { Part } from './messages.js';
import { type Call, callsIn, currentTurnIn } from './span.js';
import { type NodeOf, scopeOf, type Tree } from './tree.js';

/** One call that a model asked for. */
export interface Ask {
  call: Call;
  /** The span of its run. */
  run?: NodeOf<'tool'>;
  /** What a later call of the model was told of it. */
  answer?: string;
}

/** One call of a model, and the calls that it asked for. */
export interface Step {
  model: NodeOf<'model'>;
  asks: Ask[];
  /** Its agent, or another beside it, called a model again. */
  isFollowed: boolean;
}

/** Agents that work side by side put their steps between each other's. */
const MOST_STEPS_BETWEEN = 64;
const HANDOFF = /^(?:handoff|transfer[_ ]to)(?![a-z])/i;

export function isHandoff(tool: string): boolean {
  return HANDOFF.test(tool);
}

/** Ties each tool span to the call of a model that asked for it, and to the one that read its result. */
export class Steps {
  readonly all: Step[] = [];
  /** Tool spans that no model is seen to ask for. */
  readonly unasked: NodeOf<'tool'>[] = [];
  /** Calls that only a later model's input shows: the span that asked for them is not there. */
  readonly recalled: (Ask & { turn: number })[] = [];

  constructor(tree: Tree) {
    const models = tree.all('model');
    for (const inScope of groupBy(models, scopeOf).values())
      for (const inTurn of groupBy(inScope, ({ turn }) => turn).values()) this.#addSteps(inTurn);
    this.all.sort((a, b) => a.model.span.start - b.model.span.start);
    this.#pair(tree.all('tool'));
    this.#recall(models);
  }

  #addSteps(models: readonly NodeOf<'model'>[]): void {
    for (const [index, model] of models.entries()) {
      const before = models[index - 1]?.span;
      // Two instrumentations that know nothing of each other record one call side by side.
      const repeated =
        before && before.end > model.span.start && before.name !== model.span.name ? callsIn(before.output) : [];
      const later = models.slice(index + 1, index + 1 + MOST_STEPS_BETWEEN);
      const asks = callsIn(model.span.output)
        .filter(({ id, name }) => id === '' || !repeated.some((call) => call.id === id && call.name === name))
        .map((call) => ({ call, answer: answerTo(call, later) }));
      this.all.push({ model, asks, isFollowed: later.length > 0 });
    }
  }

  #pair(runs: readonly NodeOf<'tool'>[]): void {
    const open = this.all.flatMap(({ model, asks }) => asks.map((ask) => ({ ask, model })));
    // The OpenAI Agents SDK names a hand-off after its agent, and not after the tool, so those go last.
    const ordered = runs.toSorted((a, b) => Number(isHandoff(a.span.tool)) - Number(isHandoff(b.span.tool)));
    for (const run of ordered) {
      const { callId, tool, start, end } = run.span;
      const fits = ({ ask: { call }, model }: (typeof open)[number]): boolean =>
        model.span.start <= end &&
        (callId === '' || call.id === '' || callId === call.id) &&
        scopeOf(model) === scopeOf(run) &&
        (call.name === tool || isSameTool(call.name, tool) || (isHandoff(tool) && model.parent === run.parent));
      // A call that never ran must not take the span of a later one.
      const first = open.findIndex(fits);
      let index = first;
      for (let at = first + 1; first >= 0 && (open[at]?.model.span.end ?? Infinity) <= start; at += 1) {
        const other = open[at] as (typeof open)[number];
        if (other.model !== open[index]?.model && other.model.parent === run.parent && fits(other)) index = at;
      }
      const [found] = index < 0 ? [] : open.splice(index, 1);
      if (found) found.ask.run = run;
      else this.unasked.push(run);
    }
  }

  #recall(models: readonly NodeOf<'model'>[]): void {
    const asked = this.all.flatMap(({ asks }) => asks.map(({ call }) => call));
    const known = new Set(asked.flatMap(({ id, name }) => [`${id} ${name}`, `${id} `, `* ${name}`, '* ']));
    const isAsked = ({ id, name }: { id: string; name: string }): boolean =>
      known.has(`${id || '*'} ${name}`) || known.has(` ${name}`);
    const seen = new Set<Part>();
    for (const model of models) {
      for (const part of currentTurnIn(model.span.input).since) {
        if (part.type === 'text' || seen.has(part)) continue;
        seen.add(part);
        // Some frameworks hand the model a result that the application's own code fetched.
        if (isAsked(part) || (part.type === 'result' && part.id === '')) continue;
        const call: Call =
          part.type === 'call' ? part : { type: 'call', id: part.id, name: part.name, arguments: undefined };
        known.add(`${call.id || '*'} ${call.name}`).add(`${call.id} `);
        this.recalled.push({ call, answer: answerTo(call, [model]), turn: model.turn });
      }
    }
  }
}

function answerTo({ id, name }: Call, later: readonly NodeOf<'model'>[]): string | undefined {
  const isAnswer = (part: Part): part is Extract<Part, { type: 'result' }> =>
    part.type === 'result' &&
    (id === '' || part.id === '' || part.id === id) &&
    (part.name === '' || normalize(part.name) === normalize(name));
  for (const { span } of later) {
    const answer = span.input?.findLast(isAnswer);
    if (answer) return answer.text;
  }
  return undefined;
}
