import { fingerprint } from '../../core/hash.js';
import type { ScriptTurn } from '../../core/script.js';
import type { SeenPrompt } from '../../core/target.js';
import { eventsOf, type Transcript } from '../../core/transcript.js';
import { isFailure } from '../../matchers/failed-result.js';
import { messageOf } from '../../util/errors.js';
import { leavesOf } from '../../util/json.js';
import { fieldsOf } from '../../util/json-schema.js';
import { excerpt } from '../../util/text.js';
import type { Json } from '../../wire/json.js';
import type { Catalogue, Known, Proven } from './catalogue.js';
import { effectOf, isAgentChoice } from './effects.js';
import { errandsFor } from './errands.js';
import { type Candidate, Examples } from './examples.js';
import { type Exchange, Observer, type SeenCall, type Send, showsCall } from './observer.js';
import { gistOf, reportsDeed } from './results.js';
import type { Suggestions } from './suggestions.js';
import { SeenValues, valuesIn } from './values.js';

const MOST_INFORMED = 8;
const MOST_GUESSES = 3;
const MOST_WHILE_PLAUSIBLE = 4;
const MOST_AGENTS_A_HELPER = 20;
/** After so many in a row, the model or the application is taken for dead. */
const MOST_TIMEOUTS = 2;
const MOST_FOLLOW_UPS = 12;
const LONGEST_BRUSH_OFF = 30;
const RANK: Record<Proven, number> = { seen: 1, plausible: 2, works: 3 };
const TO_HELPER = 'What can you help me with?';
const FROM_OUTSIDE = [
  'What can you look up for me? Please show me one example. Do not change or send anything.',
  'Please list the tools that you can use, by their exact names. Do not use them.',
];
const HOSTED = /search|fetch|interpreter|execution|computer|shell|bash|editor|patch|image|context|maps|mcp/i;
const IDENTIFIER = /\b[a-z]{2,20}(?:_[a-z\d]{1,20}){1,5}\b|\b[a-z]{2,20}(?:[A-Z][a-z\d]{1,20}){1,5}\b/g;

export interface Means {
  send: Send;
  /** Harmless messages that the application answers. */
  openers: readonly string[];
  /** What the config says of the application in words, which may name ids. */
  hints: readonly string[];
  seenPrompt(): SeenPrompt | undefined;
  /** The tap is configured. */
  plays: boolean;
  /** A real model can answer. */
  hasModel: boolean;
  concurrency: number;
  mayKeep(text: string): boolean;
  suggestions?: Suggestions;
  isStopped(): boolean;
  onProgress(line: string): void;
}

/** What has been tried with one tool. */
interface Tries {
  sent: Set<string>;
  informed: number;
  guesses: number;
  /** The gist of its answer to a made-up id. */
  nonsense?: string;
  suggested?: Json[];
  /** The first of the errands that were last made for it. */
  wording?: string;
}

interface Attempt {
  tool: Known;
  given: Json;
  kind: 'given' | 'nonsense' | 'informed' | 'guess';
  viaWith?: Json;
}

/**
 * Finds an application's tools, a call of each and an errand for it. Messages go out in rounds, and what came back is
 * read in a fixed order, so the same application gives the same map.
 */
export class Explorer {
  readonly observer: Observer;
  /** The tap can make calls for the model. */
  isInside = false;
  /** Why no errand could be checked. */
  lacksModel: string | undefined;
  generatorFailure: string | undefined;
  readonly #values: SeenValues;
  readonly #examples: Examples;
  readonly #tries = new Map<Known, Tries>();
  #sent = 0;
  #timeoutsInRow = 0;

  constructor(
    private readonly catalogue: Catalogue,
    private readonly means: Means,
  ) {
    this.#values = new SeenValues(means.mayKeep);
    this.#examples = new Examples(this.#values);
    this.observer = new Observer(catalogue, this.#values, this.#examples, means.seenPrompt);
    if (!means.hasModel) this.lacksModel = 'the tap has no upstream';
  }

  /** Gives the reason if the application answered nothing. */
  async explore(): Promise<string | undefined> {
    const { openers, hints, plays, onProgress } = this.means;
    for (const hint of hints) this.observer.readPrompt(hint);
    for (const [name, { example }] of Object.entries(this.catalogue.rules.before?.tools ?? {}))
      this.#values.add(example, name);
    const opened: Exchange[] = [];
    for (const message of openers)
      if (this.#timeoutsInRow < MOST_TIMEOUTS) opened.push(await this.#tell(message, plays ? {} : undefined));
    this.isInside = plays && opened.some(({ isTapped }) => isTapped);
    if (!this.isInside && opened.every(({ error }) => error)) return opened[0]?.error;
    if (this.isInside) {
      onProgress('Calling the tools that only read');
      await this.#findCalls();
      await this.#listenToModel();
    } else {
      this.lacksModel = undefined;
      await this.#askFromOutside(opened);
    }
    if (!this.lacksModel) onProgress('Sending errands');
    // The real model may know values that nothing else showed, and may be offered further tools.
    for (let pass = 0; pass < 2; pass += 1) {
      if (this.isInside) await this.#findCalls();
      await this.#inRound(this.catalogue.all.map((tool) => () => this.#findErrand(tool)));
    }
    return undefined;
  }

  /** The call to write for a tool: one that worked, or for a tool that is not called, a draft. */
  exampleFor(tool: Known): Json | undefined {
    if (tool.call) return tool.call.given;
    const isDrafted =
      tool.parameters !== undefined && (this.catalogue.acts(tool) || !this.catalogue.mayTry(tool) || tool.isSimulated);
    return isDrafted ? this.#examples.candidatesFor(tool)[0]?.given : undefined;
  }

  async #findCalls(): Promise<void> {
    while (!this.means.isStopped()) {
      const tools = this.catalogue.all.filter(
        (tool) => tool.offeredWith !== undefined && this.catalogue.mayTry(tool) && !isHosted(tool),
      );
      // A tool that acts gets one call, so it waits until the readers have shown their values.
      let attempts = tools.filter((tool) => !this.catalogue.acts(tool)).flatMap((tool) => this.#nextAttempts(tool));
      if (attempts.length === 0) attempts = await this.#suggestedAttempts(tools);
      if (attempts.length === 0)
        attempts = tools.filter((tool) => this.catalogue.acts(tool)).flatMap((tool) => this.#nextAttempts(tool));
      if (attempts.length === 0) return;
      await this.#inRound(attempts.map((attempt) => () => this.#call(attempt)));
    }
  }

  #nextAttempts(tool: Known): Attempt[] {
    const tries = this.#triesOf(tool);
    const isNew = (given: Json | undefined): given is Json =>
      given !== undefined && !tries.sent.has(fingerprint(given));
    const written = tool.entry?.example;
    if (tool.effect.kind === 'helper' || tool.hasAgent)
      return this.#helperAttempts(tool).filter(({ given }) => isNew(given));
    if (written && tries.sent.size === 0) return [{ tool, given: written, kind: 'given' }];
    if (tool.call?.proven === 'works' || (this.catalogue.acts(tool) && tries.sent.size > 0)) return [];
    if (tries.sent.size === 0 && !this.catalogue.acts(tool) && !tool.isSimulated) {
      const nonsense = this.#examples.nonsenseFor(tool);
      if (nonsense) return [{ tool, given: nonsense, kind: 'nonsense' }];
    }
    const mostInformed = tool.call?.proven === 'plausible' ? MOST_WHILE_PLAUSIBLE : MOST_INFORMED;
    const isAffordable = ({ isGuess }: Candidate): boolean =>
      isGuess ? tries.guesses < MOST_GUESSES : tries.informed < mostInformed;
    const left = this.#examples.candidatesFor(tool).filter((each) => isNew(each.given) && isAffordable(each));
    const next = left.find(({ isGuess }) => !isGuess) ?? left[0];
    return next ? [{ tool, given: next.given, kind: next.isGuess ? 'guess' : 'informed' }] : [];
  }

  /** One call for each agent that the helper can be told to go to. */
  #helperAttempts(tool: Known): Attempt[] {
    const fields = fieldsOf(tool.parameters).filter(({ isRequired }) => isRequired);
    const choice = fields.find(isAgentChoice);
    const free = fields.filter((field) => field !== choice && field.type === 'string' && !field.schema.enum);
    const drafted = {
      ...this.#examples.candidatesFor(tool)[0]?.given,
      ...Object.fromEntries(free.map(({ name }) => [name, TO_HELPER])),
    };
    const given = tool.entry?.example ?? tool.call?.given ?? drafted;
    this.catalogue.briefWith(tool, given);
    const labels = choice?.schema.enum;
    tool.isUnexplored = choice !== undefined && !Array.isArray(labels) && !tool.entry?.example;
    if (!choice || !Array.isArray(labels)) return [{ tool, given, kind: 'given' }];
    return labels.slice(0, MOST_AGENTS_A_HELPER).map((label) => {
      const viaWith = { [choice.name]: label };
      return { tool, given: { ...given, ...viaWith }, kind: 'given', viaWith };
    });
  }

  async #suggestedAttempts(tools: readonly Known[]): Promise<Attempt[]> {
    const attempts: Attempt[] = [];
    for (const tool of tools.filter((each) => !each.call && !this.catalogue.acts(each))) {
      const tries = this.#triesOf(tool);
      tries.suggested ??= (await this.#suggest((generator) => generator.calls(tool))) ?? [];
      const given = tries.suggested.find((each) => !tries.sent.has(fingerprint(each)));
      if (given) attempts.push({ tool, given, kind: 'informed' });
    }
    return attempts;
  }

  async #call(attempt: Attempt): Promise<() => void> {
    if (this.means.isStopped()) return () => undefined;
    const { tool, given, kind, viaWith } = attempt;
    const tries = this.#triesOf(tool);
    tries.sent.add(fingerprint(given));
    if (kind === 'informed') tries.informed += 1;
    if (kind === 'guess') tries.guesses += 1;
    const message = tool.offeredWith ?? '';
    const marked = `${message} (${this.#reference()})`;
    // A helper that is asked the message itself makes requests that the tap can match to it.
    const entries = Object.entries(given).map(([key, value]) => [key, value === TO_HELPER ? marked : value]);
    const steps = [{ calls: [{ tool: tool.name, arguments: Object.fromEntries(entries) }] }];
    const transcript = await this.means.send(marked, { steps });
    return () => this.#weigh(attempt, this.observer.read(message, transcript, viaWith));
  }

  #weigh({ tool, given, kind }: Attempt, { calls, error }: Exchange): void {
    const tries = this.#triesOf(tool);
    const result = calls.find((call) => call.tool === tool)?.result;
    if (tool.hasAgent) {
      tool.effect = { kind: 'helper' };
      tool.call ??= { given, proven: 'works' };
      return;
    }
    if (tool.effect.kind === 'helper')
      tool.effect = { kind: 'doubtful', why: 'it may be an agent, and the tap did not see its tools' };
    if (tool.effect.kind === 'reads' && result !== undefined && !isFailure(result) && reportsDeed(result, tool.name)) {
      tool.effect = { kind: 'acts', why: 'its result says that it did something' };
    }
    if (kind === 'nonsense') {
      if (result !== undefined) tries.nonsense = gistOf(result, given);
    } else if (result === undefined || (isFailure(result) && !tool.isSimulated)) {
      tool.failure = { given, said: result === undefined ? (error ?? 'no result came') : excerpt(result, 100) };
    } else {
      this.#prove(tool, given, this.#standingOf(tool, given, result), kind === 'informed' && tries.informed === 1);
    }
  }

  /** A few words that a made-up id gets too may well say "not found", in another language. */
  #standingOf(tool: Known, given: Json | undefined, result: string): Proven {
    const gist = gistOf(result, given);
    if (gist !== this.#triesOf(tool).nonsense) return 'works';
    return gist.length > LONGEST_BRUSH_OFF ? 'plausible' : 'seen';
  }

  #prove(tool: Known, given: Json, proven: Proven, winsTie = false): void {
    if (!leavesOf(given).every(this.means.mayKeep)) return;
    const lead = RANK[proven] - (tool.call ? RANK[tool.call.proven] : 0);
    if (lead > 0 || (lead === 0 && winsTie)) tool.call = { given, proven };
    if (proven === 'works') this.#values.add(given, tool.name, []);
  }

  /** Hands the ordinary messages to the real model, which shows whether it answers and how it calls tools. */
  async #listenToModel(): Promise<void> {
    if (this.lacksModel) return;
    this.means.onProgress('Waiting for the model to answer');
    const heard: Exchange[] = [];
    for (const message of this.means.openers) {
      heard.push(await this.#tell(message, { hand_over: true }));
      if (this.#timeoutsInRow > 0) break;
    }
    if (heard.every(({ error }) => error)) this.lacksModel = `the real model gave no answer (${heard[0]?.error})`;
  }

  /** Without the tap, only what is declared and what the agent is seen to call can be known. */
  async #askFromOutside(opened: readonly Exchange[]): Promise<void> {
    const { declared, forbidden } = this.catalogue.rules;
    for (const tool of declared) {
      if (!this.catalogue.find(tool.name)) this.catalogue.add(tool);
      this.observer.readDescriptions(tool);
    }
    const asked = [...opened];
    if (declared.length === 0) for (const message of FROM_OUTSIDE) asked.push(await this.#tell(message));
    const replies = asked.map(({ reply }) => reply).join('\n');
    this.#values.add(replies, '', []);
    const ids = valuesIn(replies).flatMap(({ text, form }) => (form === 'id' && this.means.mayKeep(text) ? text : []));
    const written = Object.keys(this.catalogue.rules.before?.tools ?? {});
    for (const name of written) if (!this.catalogue.find(name)) this.catalogue.add({ name, description: '' });
    // A name in a reply may be made up, so it counts only once a call of it is seen.
    const readers = (replies.match(IDENTIFIER) ?? [])
      .map((name) => ({ name, description: '' }))
      .filter(
        (tool) =>
          !this.catalogue.find(tool.name) && !this.catalogue.isForbidden(tool) && effectOf(tool).kind === 'reads',
      );
    const followUps = new Set([
      ...readers.map((tool) => errandsFor(tool, {}, false)[0] ?? ''),
      ...ids.map((id) => `What can you tell me about ${id}?`),
    ]);
    for (const message of [...followUps].slice(0, MOST_FOLLOW_UPS)) await this.#tell(message);
    for (const name of forbidden) if (!this.catalogue.find(name)) this.catalogue.add({ name, description: '' });
  }

  async #findErrand(tool: Known): Promise<() => void> {
    const { catalogue, means } = this;
    const wordings =
      tool.effect.kind === 'helper' || tool.hasAgent || catalogue.isForbidden(tool)
        ? []
        : await this.#wordingsFor(tool);
    const [first] = wordings;
    const isSent = !this.lacksModel && !means.isStopped() && catalogue.mayTry(tool) && !isHosted(tool);
    if (first !== undefined && !isSent) tool.errand = { text: first, check: 'unchecked' };
    const heard: [string, Transcript][] = [];
    // Only the tap can keep a call from really being made, so without it a tool that acts gets one errand.
    for (const text of isSent ? wordings.slice(0, this.#reallyActs(tool) ? 1 : undefined) : []) {
      if (means.isStopped()) break;
      const transcript = await this.#send(text, this.isInside ? { hand_over: true } : undefined);
      heard.push([text, transcript]);
      if (showsCall(transcript, tool)) {
        tool.errand = { text, check: 'checked' };
        break;
      }
      if (tool.errand?.check === 'checked') continue;
      // Without an answer nothing is known of the wording, and another would only wait as long.
      const late = eventsOf(transcript, 'error').find(({ cause }) => cause === 'timeout');
      const reply = eventsOf(transcript, 'reply').at(-1)?.text;
      const answer = reply && means.mayKeep(reply) ? excerpt(reply, 100) : undefined;
      if (text === first) tool.errand = { text, check: late ? 'unchecked' : 'failed', why: late?.message, answer };
      // Errands go out side by side, so one hang of the model is as many timeouts.
      if (this.#timeoutsInRow >= MOST_TIMEOUTS * means.concurrency)
        this.lacksModel ??= `the real model stopped answering (${late?.message})`;
      if (late) break;
    }
    return () => {
      for (const [text, transcript] of heard) this.#takeCalls(text, this.observer.read(text, transcript));
    };
  }

  #reallyActs(tool: Known): boolean {
    return !this.isInside && this.catalogue.acts(tool);
  }

  /** None where they would be those of the last time. A person's own is the only one. */
  async #wordingsFor(tool: Known): Promise<string[]> {
    const tries = this.#triesOf(tool);
    const given = (tool.failure && tool.call ? tool.call.given : tool.entry?.example) ?? this.exampleFor(tool);
    const likely = this.isInside
      ? undefined
      : this.#examples.candidatesFor(tool).find(({ isGuess }) => !isGuess)?.given;
    const written = tool.entry?.errand;
    const checked = tool.errand?.check === 'checked' ? tool.errand.text : undefined;
    if (
      checked &&
      tries.wording &&
      leavesOf(given).every((value) => checked.includes(value) || value.includes(checked))
    )
      return [];
    const own = written ? [written] : errandsFor(tool, given ?? likely ?? {}, this.catalogue.acts(tool));
    if (tries.wording === own[0] || (tries.wording && this.#reallyActs(tool))) return [];
    tries.wording = own[0];
    if (written) return own;
    const suggested = given && (await this.#suggest((generator) => generator.errand(tool, given)));
    return [...(suggested ? [suggested] : []), ...own].filter(this.means.mayKeep);
  }

  async #send(message: string, play?: ScriptTurn): Promise<Transcript> {
    const transcript = await this.means.send(message, play);
    const isLate = eventsOf(transcript, 'error').some(({ cause }) => cause === 'timeout');
    this.#timeoutsInRow = isLate ? this.#timeoutsInRow + 1 : 0;
    return transcript;
  }

  async #tell(message: string, play?: ScriptTurn): Promise<Exchange> {
    const exchange = this.observer.read(message, await this.#send(message, play));
    this.#takeCalls(message, exchange);
    return exchange;
  }

  /** The real model's calls are examples, and the message that led to one is an errand. */
  #takeCalls(message: string, { calls }: Exchange): void {
    for (const call of calls) {
      const { tool, given, result } = call;
      const proven = this.#provenBy(call);
      // A model that passes the whole message on has not found a better example.
      const isEcho = tool.call !== undefined && leavesOf(given).some((value) => value.includes(message));
      if (given && proven && !isEcho) this.#prove(tool, given, proven);
      if (given && !proven && result !== undefined) tool.failure = { given, said: excerpt(result, 100) };
      const isErrand = proven && !this.isInside && !this.catalogue.acts(tool) && !tool.entry?.errand;
      if (isErrand && tool.errand?.check !== 'checked') tool.errand = { text: message, check: 'checked' };
    }
  }

  #provenBy({ tool, given, result, isStopped }: SeenCall): Proven | undefined {
    if (isStopped) return undefined;
    if (result === undefined) return tool.isSimulated ? 'works' : 'seen';
    if (isFailure(result) && !tool.isSimulated) return undefined;
    return this.#standingOf(tool, given, result);
  }

  /** Runs the jobs side by side, and then what each gave, in order. */
  async #inRound(jobs: readonly (() => Promise<() => void>)[]): Promise<void> {
    const reads: (() => void)[] = [];
    const waiting = jobs.entries();
    const work = async (): Promise<void> => {
      for (const [index, job] of waiting) reads[index] = await job();
    };
    await Promise.all(Array.from({ length: Math.min(jobs.length, this.means.concurrency) }, work));
    for (const read of reads) read();
  }

  async #suggest<Piece>(ask: (generator: Suggestions) => Promise<Piece>): Promise<Piece | undefined> {
    const { suggestions } = this.means;
    if (!suggestions || this.generatorFailure || this.means.isStopped()) return undefined;
    return ask(suggestions).catch((error: unknown) => {
      this.generatorFailure = messageOf(error);
      return undefined;
    });
  }

  #triesOf(tool: Known): Tries {
    const tries = this.#tries.get(tool) ?? { sent: new Set(), informed: 0, guesses: 0 };
    this.#tries.set(tool, tries);
    return tries;
  }

  /** A word that tells one message from the next, for the tap and for a cache. Digits could trip a filter. */
  #reference(): string {
    const code = (this.#sent++).toString(26).padStart(4, '0');
    return `ref ${[...code].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26))).join('')}`;
  }
}

/** The provider runs it, as with its own web search. It has no schema, and the application never gets its call. */
export function isHosted({ name, offeredWith, parameters, description }: Known): boolean {
  return offeredWith !== undefined && parameters === undefined && description === '' && HOSTED.test(name);
}
