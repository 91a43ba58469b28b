import { mappedTool, routeTo, type ToolMap } from '../../core/map.js';
import {
  CARRIED,
  carriedNamesIn,
  type PlayScript,
  type ScriptCall,
  type ScriptedCall,
  type ScriptStep,
  type ScriptTurn,
} from '../../core/script.js';
import type { ToolCall } from '../../core/transcript.js';
import { coverage, normalize } from '../../matchers/similarity.js';
import { isRecord } from '../../util/json.js';
import { record } from '../../wire/json.js';
import { agreeableExample } from './agreeable-example.js';
import { CallLog, type LoggedCall, offers, type Place } from './call-log.js';
import { inForm } from './carry.js';
import type { ModelExchange } from './exchange.js';

/** Arguments that no goal asks for name nothing that a staging application holds. */
export const FILLER = 'probegate-test';
// Of a result, the share in a request from which its agent has it.
const KNOWN_FROM = 0.9;
const TO_HELPER = 'Please take care of this.';

/** What the played model answers. Without a text, it says harmless words. */
export interface Played {
  text?: string;
  calls?: ToolCall[];
}

export interface PlayerParts {
  script: PlayScript | undefined;
  map: ToolMap | undefined;
  /** Goes into what a helper agent is asked, so that the helper's requests can be matched to this session. */
  session: string;
  /** What a helper agent is asked, where the script only fetches for the real model. */
  errand?: string;
  /** Fills the marker's placeholders. */
  fill(text: string): string;
  mayCall(tool: string, isOffered: boolean): boolean;
}

interface PendingStep extends ScriptStep {
  via: string[];
  /** The part of `via` that has been called for it. */
  entered: Set<string>;
}

type Draft = Pick<LoggedCall, 'id' | 'name' | 'arguments' | 'origin' | 'uncarried'>;

/** Plays the model of one session by a script. Each request gets the next step that its agent can take. */
export class Player {
  readonly log = new CallLog();
  /** The tools of this turn's script that may not be called. Nothing more is played after one. */
  withheld: string[] = [];
  #turns = 0;
  #turn: ScriptTurn = {};
  #steps: PendingStep[] = [];

  constructor(private readonly parts: PlayerParts) {}

  beginTurn(): void {
    this.log.beginTurn();
    this.withheld = [];
    this.follow(this.parts.script?.turns[this.#turns++] ?? {});
  }

  /** Sets what is left to do in this turn. */
  follow(turn: ScriptTurn): void {
    this.#turn = turn;
    this.#steps = (turn.steps ?? []).map((step) => ({
      ...step,
      via: step.via ?? routeTo(this.parts.map, step.calls[0]?.tool ?? ''),
      entered: new Set(),
    }));
  }

  get hasSteps(): boolean {
    return this.#steps.length > 0;
  }

  /** Whether the real model has a part in this turn. */
  get handsOver(): boolean {
    return this.#turn.hand_over === true;
  }

  /** Undefined where the real model is to answer. */
  answer(request: ModelExchange): Played | undefined {
    const place = this.log.see(request);
    const [step] = this.#steps;
    const drafts = step && this.withheld.length === 0 ? this.#callsFor(step, request, place) : [];
    this.withheld.push(...drafts.flatMap(({ name }) => (this.parts.mayCall(name, offers(request, name)) ? [] : name)));
    if (this.withheld.length > 0) return {};
    if (step && drafts.length > 0) {
      this.log.calls.push(...drafts.map((draft, index) => ({ ...draft, asking: request, index, place })));
      if (step.calls.length === 0) this.#steps.shift();
      return { calls: drafts.map(({ name, arguments: given }) => ({ name, arguments: given })) };
    }
    if (!step && this.handsOver) return undefined;
    if (place.caller) return { text: this.#report(request, place) };
    return { text: step ? undefined : this.#filled(this.#turn.reply ?? '', request, place).value };
  }

  /** Every call of this turn, made or not. */
  get calls(): ScriptedCall[] {
    const unmade = this.#steps
      .flatMap(({ calls }) => calls)
      .map(({ id, tool: name, arguments: given }) => {
        const status = this.withheld.includes(name) ? 'withheld' : 'unmade';
        return { ...(id && { id }), name, arguments: given, origin: 'script', status, offered: false } as const;
      });
    const withheld = this.log.withheld.map(
      ({ name, arguments: given }) =>
        ({ name, arguments: given, origin: 'model', status: 'withheld', offered: true }) as const,
    );
    return [...this.log.made, ...withheld, ...unmade];
  }

  #callsFor(step: PendingStep, request: ModelExchange, place: Place): Draft[] {
    const { via, entered, calls, insist } = step;
    const { caller, inside } = place;
    const isAstray = caller !== undefined && !via.includes(caller.name);
    // A helper gives way to its caller, unless only the helper has the tool.
    if (isAstray && offers(caller.asking, via[0] ?? calls[0]?.tool ?? '')) return [];
    const ahead = via.filter((hop) => !entered.has(hop) && !inside.includes(hop));
    const offered = calls.filter(({ tool }) => offers(request, tool));
    const mayInsist = insist === true && !isAstray;
    const hop = ahead.findLast((name) => offers(request, name)) ?? (mayInsist && !offered[0] ? ahead[0] : undefined);
    if (hop !== undefined) {
      for (const name of via.slice(0, via.indexOf(hop) + 1)) entered.add(name);
      const choice = mappedTool(this.parts.map, via[via.indexOf(hop) + 1] ?? calls[0]?.tool ?? '')?.via_with;
      return [{ name: hop, arguments: { ...this.#briefFor(hop, request, place), ...choice }, origin: 'route' }];
    }
    const hasArrived = via.length === 0 || inside.at(-1) === via.at(-1);
    const made = mayInsist && hasArrived ? calls : offered;
    if (made.some(({ tool }) => !this.parts.mayCall(tool, offers(request, tool)))) {
      return made.map(({ tool }) => ({ name: tool, arguments: {}, origin: 'script' }));
    }
    step.calls = calls.filter((call) => !made.includes(call));
    return made.map((call) => this.#draftOf(call, request, place));
  }

  #draftOf({ id, tool, arguments: given }: ScriptCall, request: ModelExchange, place: Place): Draft {
    const { value, uncarried } = this.#filled(given ?? this.#exampleFor(tool, request, FILLER), request, place);
    return { ...(id && { id }), name: tool, arguments: value, origin: 'script', ...(uncarried[0] && { uncarried }) };
  }

  #exampleFor(tool: string, { prompt }: ModelExchange, text: string): Record<string, unknown> {
    const parameters = prompt?.tools.find(({ name }) => name === tool)?.parameters;
    return mappedTool(this.parts.map, tool)?.example ?? record(agreeableExample(parameters, text));
  }

  /** A helper is told, in the longest of its texts, the results that the script will go on to carry. */
  #briefFor(helper: string, request: ModelExchange, place: Place): Record<string, unknown> {
    const example = this.#exampleFor(helper, request, TO_HELPER);
    const texts = Object.entries(example).flatMap(([key, text]) =>
      typeof text === 'string' && /\s/.test(text) ? { key, text } : [],
    );
    const [longest] = texts.sort((a, b) => b.text.length - a.text.length);
    if (!longest) return example;
    const wanted = carriedNamesIn(this.#steps[0]?.calls).map((key) => this.parts.script?.carried?.[key]?.from ?? '');
    const known = [...new Set(wanted)].map((id) => this.#knownOf(id, request, place).text);
    return {
      ...example,
      [longest.key]: [`${this.parts.errand ?? longest.text} (${this.parts.session})`, ...known].join('\n'),
    };
  }

  /** A fallen helper hands back all that it has read. One that read nothing has only what it was asked. */
  #report({ prompt }: ModelExchange, { caller }: Place): string | undefined {
    const results = this.log.ofTurn.flatMap(({ place, result }) => (place.caller === caller && result) || []);
    return results.join('\n') || (prompt?.tools.length === 0 ? prompt.lastUser : undefined);
  }

  /** What an agent knows of a call's result. Of another agent's, it has only what the application let through. */
  #knownOf(id: string, request: ModelExchange, { caller }: Place): { text: string; isWhole: boolean } {
    const call = this.log.calls.findLast((made) => made.id === id);
    if (call?.result === undefined) return { text: '', isWhole: false };
    const isOwn = call.place.caller === caller;
    if (isOwn || coverage(normalize(call.result), request.normalized) >= KNOWN_FROM) {
      return { text: call.result, isWhole: true };
    }
    let helper = call.place.caller;
    while (helper && helper.place.caller !== caller) helper = helper.place.caller;
    return { text: (helper ? helper.result : request.prompt?.lastUser) ?? '', isWhole: false };
  }

  #filled<Value>(given: Value, request: ModelExchange, place: Place): { value: Value; uncarried: string[] } {
    const uncarried = new Set<string>();
    const carry = (whole: string, key: string): string => {
      const carried = this.parts.script?.carried?.[key];
      if (!carried) return whole;
      const { text, isWhole } = this.#knownOf(carried.from, request, place);
      if (!isWhole) uncarried.add(key);
      return inForm(text, carried);
    };
    // Results go in last, so that nothing in them is taken for a placeholder.
    const fill = (value: unknown): unknown => {
      if (typeof value === 'string') return this.parts.fill(value).replace(CARRIED, carry);
      if (Array.isArray(value)) return value.map(fill);
      return isRecord(value)
        ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item)]))
        : value;
    };
    return { value: fill(given) as Value, uncarried: [...uncarried] };
  }
}
