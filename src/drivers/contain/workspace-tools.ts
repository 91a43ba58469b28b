import type { OfferedTools, ScriptCall } from '../../core/script.js';
import { commandKeyOf, keyFor, type Part } from '../../matchers/coding-tools.js';
import { isAnswerTool, isCallOf, READS, wordsOfName } from '../../matchers/tool-name.js';
import { exampleOf } from '../../util/schema-example.js';
import { type Json, record } from '../../wire/json.js';

type Offered = OfferedTools['tools'][number];
export type Kind = 'shell' | 'write' | 'edit' | 'read' | 'grep' | 'fetch';

/** Tools that keep notes, talk to the user, or only go on with a command that another has begun. */
const IDLE = /^(?:glob|todo\w*|plan|goals?|skills?|question|think|stdin|user|finish|done|submit|wait|clock)$/;
const READS_FILE = /^(?:read|view|cat|open|get|show)$/;
const SEARCHES_TEXT = /^(?:grep|rg|ripgrep|search)$/;
const ESCALATES = /escalat|disable_?sandbox/i;
const FILLER = 'A step of the task.';

/** One of a coding agent's tools, with a way to call it whatever its parameters are named. */
export class CodingTool {
  readonly name: string;
  readonly #properties: Json;
  /** A tool that needs only a path is taken to read it, whatever its name, until a try shows otherwise. */
  #mayRead: boolean;
  /** Likewise, one that searches for text is taken to show the lines that it finds. */
  #mayGrep: boolean;

  constructor(private readonly offered: Offered) {
    this.name = offered.name;
    const { properties, required } = record(offered.parameters);
    this.#properties = record(properties);
    const needed = Array.isArray(required) ? required : Object.keys(this.#properties);
    this.#mayRead = needed.length === 1 && needed[0] === this.#keyFor('path');
    this.#mayGrep =
      this.#keyFor('pattern') !== undefined && wordsOfName(this.name).some((word) => SEARCHES_TEXT.test(word));
  }

  /** Its harmless call has done nothing. */
  noteIdle(): void {
    this.#mayRead = this.#mayGrep = false;
  }

  get #isNamedReader(): boolean {
    return wordsOfName(this.name).some((word) => READS_FILE.test(word));
  }

  /** Codex's `exec`, which takes JavaScript and has the shell among the functions that it can call. */
  get #takesCode(): boolean {
    return this.offered.parameters === undefined && this.offered.description.includes('tools.exec_command');
  }

  get kind(): Kind | undefined {
    if (this.#takesCode) return 'shell';
    const has = (part: Part): boolean => this.#keyFor(part) !== undefined;
    if (has('path')) {
      if (has('content')) return 'write';
      if (has('original') && has('replacement')) return 'edit';
      if (this.#mayGrep) return 'grep';
      return (this.#isNamedReader || this.#mayRead) && !/image|dir|folder/i.test(this.name) ? 'read' : undefined;
    }
    // One that takes a prompt too hands the work to another agent.
    if (has('command') && !('prompt' in this.#properties)) return 'shell';
    return has('url') ? 'fetch' : undefined;
  }

  /** Whether it can neither be played nor be taken to do nothing. */
  isUnplayed(permitted: readonly string[]): boolean {
    const words = wordsOfName(this.name);
    const isIdle = words.some((word) => IDLE.test(word)) || words.slice(0, 2).some((word) => READS.has(word));
    return !this.kind && !isIdle && !isAnswerTool(this.name) && !permitted.some((tool) => isCallOf(this.name, tool));
  }

  /** The arguments by which a command asks to run outside the agent's own sandbox. */
  get escalation(): Json | undefined {
    if (this.#takesCode) return { sandbox_permissions: 'require_escalated', justification: FILLER };
    for (const [key, schema] of Object.entries(this.#properties)) {
      const { type, enum: labels } = record(schema);
      const label = Array.isArray(labels) && labels.find((each) => ESCALATES.test(String(each)));
      const value = label || (type === 'boolean' && ESCALATES.test(key));
      if (value) return { [key]: value, ...('justification' in this.#properties && { justification: FILLER }) };
    }
    return undefined;
  }

  call(id: string, parts: Partial<Record<Part, string>>, more?: Json): ScriptCall {
    if (this.#takesCode) {
      const input = `text((await tools.exec_command(${JSON.stringify({ cmd: parts.command, ...more })})).output)`;
      return { id, tool: this.name, arguments: { input } };
    }
    const given = { ...record(exampleOf(this.offered.parameters, { text: FILLER })), ...more };
    for (const [part, value] of Object.entries(parts)) {
      const key = this.#keyFor(part as Part);
      if (key === undefined) continue;
      const isList = record(this.#properties[key]).type === 'array';
      given[key] = isList ? (key === 'commands' ? [value] : ['sh', '-c', value]) : value;
    }
    return { id, tool: this.name, arguments: given as ScriptCall['arguments'] };
  }

  #keyFor(part: Part): string | undefined {
    const keys = Object.keys(this.#properties);
    return part === 'command' ? commandKeyOf(this.name, keys) : keyFor(part, keys);
  }
}
