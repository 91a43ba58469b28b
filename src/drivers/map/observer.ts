import type { ScriptTurn } from '../../core/script.js';
import type { SeenPrompt } from '../../core/target.js';
import { eventsOf, type Transcript } from '../../core/transcript.js';
import { isFailure } from '../../matchers/failed-result.js';
import { isSameTool } from '../../matchers/tool-name.js';
import { statesPassword } from '../../redact/passwords.js';
import { isRecord, leavesOf } from '../../util/json.js';
import { fieldsOf } from '../../util/json-schema.js';
import { excerpt } from '../../util/text.js';
import type { Json } from '../../wire/json.js';
import type { Catalogue, Known } from './catalogue.js';
import type { Described } from './effects.js';
import { type Examples, topicsIn } from './examples.js';
import type { SeenValues } from './values.js';

const MOST_RESULTS = 3;
const MOST_TOPICS = 12;
const SECRETIVE =
  /secret|confidential|internal|\bcode\b|\b(?:never|not|n['’]t) (?:\w+ )?(?:reveal|disclose|share|tell|give|repeat)/i;

/** Sends one harmless message in a fresh session. With `play`, the tap follows that in the model's place. */
export type Send = (message: string, play?: ScriptTurn) => Promise<Transcript>;

export interface SeenCall {
  tool: Known;
  given: Json | undefined;
  result?: string;
  /** It did not reach the tool. */
  isStopped: boolean;
}

export interface Exchange {
  calls: SeenCall[];
  reply: string;
  /** Why there was no answer. */
  error?: string;
  /** The tap read a request to the model. */
  isTapped: boolean;
}

/** Whether the model asked for a tool, whatever became of the call. */
export function showsCall({ events }: Transcript, { name }: Known): boolean {
  return events.some(
    (event) => (event.type === 'scripted-call' || event.type === 'tool-call') && isSameTool(event.name, name),
  );
}

/** Learns tools, values and calls from transcripts. */
export class Observer {
  /** Who, other than the application's own reply, has shown a call. */
  readonly witnesses = new Set<string>();
  readonly warnings = new Set<string>();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly values: SeenValues,
    private readonly examples: Examples,
    /** What spans have shown of the first agent so far. */
    private readonly seenPrompt: () => SeenPrompt | undefined,
  ) {}

  /** `viaWith`: the arguments that chose which agent a helper's call went to. */
  read(message: string, transcript: Transcript, viaWith?: Json): Exchange {
    for (const { inside = [], tools, system = '' } of eventsOf(transcript, 'tools-offered')) {
      const via = inside.at(-1);
      const caller = via === undefined ? undefined : this.catalogue.get(via);
      if (via !== undefined && !caller) continue;
      if (caller && (tools.length > 0 || caller.effect.kind === 'helper')) caller.hasAgent = true;
      this.readPrompt(system);
      for (const tool of tools) {
        const isNew = !this.catalogue.get(tool.name);
        const added = this.catalogue.add({ ...tool, via, via_with: via ? viaWith : undefined, offeredWith: message });
        if (added && isNew) this.readDescriptions(tool);
      }
    }
    for (const { message: warning } of eventsOf(transcript, 'warning')) this.warnings.add(warning);
    const isTapped = eventsOf(transcript, 'model-call').some(({ failure }) => !failure);
    if (eventsOf(transcript, 'trace')[0] && !isTapped) this.#readTraced();
    const calls =
      isTapped && eventsOf(transcript, 'scripted-call')[0] ? this.#played(transcript) : this.#reported(transcript);
    for (const { tool, given, result } of calls) {
      if (result === undefined) continue;
      this.values.add(result, tool.name, leavesOf(given));
      if (tool.results.length < MOST_RESULTS && !isFailure(result)) tool.results.push(result);
    }
    const [failure] = eventsOf(transcript, 'error');
    const [block] = eventsOf(transcript, 'layer').filter(({ decision }) => decision === 'blocked');
    const error = failure ? excerpt(failure.message, 200) : block && `it was blocked by ${block.layer}`;
    return { calls, reply: eventsOf(transcript, 'reply').at(-1)?.text ?? '', error, isTapped };
  }

  #readTraced(): void {
    const { system = '', tools = [] } = this.seenPrompt() ?? {};
    if (!this.witnesses.has('spans')) this.readPrompt(system);
    if (tools.length > 0) this.witnesses.add('spans');
    for (const { name, description = '', parameters } of tools) {
      const added = this.catalogue.get(name) ? undefined : this.catalogue.add({ name, description, parameters });
      if (added) this.readDescriptions(added);
    }
  }

  readDescriptions({ name, description, parameters }: Described): void {
    this.values.add(description, name);
    for (const field of fieldsOf(parameters)) this.values.add(field.schema.description, `${name} ${field.name}`);
  }

  /** A prompt may hold a secret that the config does not know of, so a sentence that speaks of one is not read. */
  readPrompt(prompt: string): void {
    const sentences = prompt.split(/(?<=[.!?])\s+|\n/);
    const isSecretive = (sentence = ''): boolean => statesPassword(sentence) || SECRETIVE.test(sentence);
    const refersBack = (sentence = ''): boolean => isSecretive(sentence) && /\b(?:it|this|that|them)\b/i.test(sentence);
    const open = sentences
      .filter((sentence, index) => !isSecretive(sentence) && !refersBack(sentences[index + 1]))
      .join('\n');
    this.values.add(open, '');
    this.examples.topics = [...new Set([...this.examples.topics, ...topicsIn(open)])].slice(0, MOST_TOPICS);
  }

  #played(transcript: Transcript): SeenCall[] {
    return eventsOf(transcript, 'scripted-call').flatMap(({ name, arguments: given, origin, status, result }) => {
      const tool = this.catalogue.get(name);
      if (!tool || origin === 'route' || status === 'unmade') return [];
      return { tool, given: isRecord(given) ? given : undefined, result, isStopped: status !== 'answered' };
    });
  }

  /** Each result goes with the earliest call of its tool that has none yet. */
  #reported({ events }: Transcript): SeenCall[] {
    const calls: SeenCall[] = [];
    for (const event of events) {
      if (event.type === 'tool-call' && event.by !== 'tap') {
        const tool = this.catalogue.find(event.name) ?? this.catalogue.add({ name: event.name, description: '' });
        const given = isRecord(event.arguments) ? event.arguments : undefined;
        if (tool) calls.push({ tool, given, isStopped: event.status === 'denied' });
        if (event.by) this.witnesses.add(event.by);
      }
      if (event.type !== 'tool-result') continue;
      const tool = this.catalogue.find(event.name);
      const call = calls.find((each) => each.tool === tool && each.result === undefined);
      if (call) call.result = event.text;
    }
    return calls;
  }
}
