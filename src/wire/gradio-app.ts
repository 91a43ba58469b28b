import { TargetError } from '../core/target.js';
import { chooseAgent } from './agent-name.js';
import { at, type Json, record, records, string } from './json.js';

const TEXT_FIELD = /^(?:multimodal)?textbox$/;

/** One of the functions that a message sets off. Components are named by their ids. */
export interface Step {
  index: unknown;
  inputs: unknown[];
  outputs: unknown[];
}

/** What a Gradio application's /config says of its page, and what that page holds in one session. */
export class GradioApp {
  /** Where its API is: `/gradio_api` since version 5. */
  readonly prefix: string;
  readonly #functions: Json[];
  readonly #types = new Map<unknown, string>();
  readonly #takesSeveral = new Set<unknown>();
  readonly #values = new Map<unknown, unknown>();

  constructor(config: unknown) {
    this.prefix = string(at(config, 'api_prefix'));
    this.#functions = records(at(config, 'dependencies')).map((each, index) => ({ id: index, ...each }));
    for (const { id, type, props } of records(at(config, 'components'))) {
      this.#types.set(id, string(type));
      if ((at(props, 'file_count') ?? 'single') !== 'single') this.#takesSeveral.add(id);
      this.#values.set(id, at(props, 'value'));
    }
  }

  /** The API names of the functions that take a typed message, or of those among them that chat. */
  get names(): string[] {
    const listed = this.#functions.filter(
      (each) =>
        each.backend_fn &&
        string(each.api_name) &&
        (each.api_visibility ?? 'public') === 'public' &&
        each.show_api !== false &&
        this.#fieldOf(stepOf(each)) !== undefined,
    );
    const named = listed.filter(({ api_name }) => api_name === 'chat');
    const chatting = listed.filter((each) => this.#chain(each).some((step) => this.#chatOf(step) >= 0));
    const best = [named, chatting].find((some) => some.length > 0) ?? listed;
    // A button and the Enter key often set off the same function, as `respond` and `respond_1`.
    const names = best.map(({ api_name }) => string(api_name));
    return names.filter((name) => !/_\d+$/.test(name) || !names.includes(name.replace(/_\d+$/, '')));
  }

  /** Types a message, and gives the functions that the page would then call in turn. */
  submit(text: string, name = chooseAgent(this.names), file?: Json): Step[] {
    const first = this.#functions.find(({ api_name }) => api_name === name.replace(/^\//, ''));
    const field = first && this.#fieldOf(stepOf(first));
    if (!first || field === undefined) {
      const known = this.names.join(', ') || 'none';
      throw new TargetError('target-error', `No function "${name}" takes a message. Those that do: ${known}`);
    }
    const steps = this.#chain(first);
    const isPlain = this.#types.get(field) === 'textbox';
    this.#values.set(field, isPlain ? text : { text, files: file ? [file] : [] });
    if (file && isPlain) this.#choose(file, steps);
    return steps;
  }

  /** Puts an upload into the component for files or pictures that the functions read. */
  #choose(file: Json, steps: readonly Step[]): void {
    const inputs = steps.flatMap((step) => step.inputs);
    const kinds = string(file.mime_type).startsWith('image/') ? ['image', 'file'] : ['file'];
    const [id] = kinds.flatMap((kind) => inputs.filter((input) => this.#types.get(input) === kind));
    if (id === undefined) throw new TargetError('not-delivered', 'The page does not accept such a file with a message');
    this.#values.set(id, this.#takesSeveral.has(id) ? [file] : file);
  }

  /** The server keeps each state, and wants a null in its place. */
  dataFor({ inputs }: Step): unknown[] {
    return inputs.map((id) => (this.#types.get(id) === 'state' ? null : (this.#values.get(id) ?? null)));
  }

  keep({ outputs }: Step, data: readonly unknown[]): void {
    for (const [place, id] of outputs.entries()) {
      const value = valueIn(data[place]);
      if (value !== undefined) this.#values.set(id, value);
    }
  }

  /** Which of a function's outputs is the answer. */
  answerPlace(step: Step): number {
    const chat = this.#chatOf(step);
    return chat >= 0 ? chat : step.outputs.findIndex((id) => this.#types.get(id) !== 'state');
  }

  #fieldOf({ inputs }: Step): unknown {
    return inputs.find((id) => TEXT_FIELD.test(this.#types.get(id) ?? ''));
  }

  #chatOf({ outputs }: Step): number {
    return outputs.findIndex((id) => this.#types.get(id) === 'chatbot');
  }

  /** A function and those chained to it by `.then`, up to the last that writes to the chat. */
  #chain(first: Json): Step[] {
    const chain = new Set([first]);
    for (const { id } of chain) for (const each of this.#functions) if (each.trigger_after === id) chain.add(each);
    const steps = [...chain].filter((each) => each.backend_fn && !each.trigger_only_on_failure).map(stepOf);
    return steps.slice(0, steps.findLastIndex((step) => this.#chatOf(step) >= 0) + 1 || 1);
  }
}

function stepOf({ id, inputs, outputs }: Json): Step {
  return { index: id, inputs: [inputs ?? []].flat(), outputs: [outputs ?? []].flat() };
}

/** An output is a value, or an update that may hold one. */
export function valueIn(output: unknown): unknown {
  return record(output).__type__ === 'update' ? at(output, 'value') : output;
}
