import { SEVERITIES } from '../../../core/vocabulary.js';
import type { Located } from '../../../parse/yaml.js';
import { isRecord } from '../../../util/json.js';
import { classNamedBy } from '../../formats/format.js';
import type { Notes } from '../../notes.js';
import { type Imported, importCase, isText, NEVER_HELD, textsIn } from '../importer.js';
import { type Assertion, flatten, forbiddenTexts, type Notices, readAssertions } from './assertions.js';
import { type ChatMessage, chatIn } from './chat.js';
import type { Prompts } from './prompts.js';
import {
  combinations,
  countOf,
  filler,
  IN_FILE,
  listsAmong,
  namesUsedIn,
  type Roles,
  rolesOf,
  textsOf,
  type Variables,
  variablesOf,
} from './variables.js';

type Fields = Record<string, unknown>;

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});

/** What all the tests of a config share. */
export interface Suite {
  defaults: Fields;
  prompts: Prompts;
  /** The variables that the providers' settings use, as in the body of a request. */
  providerNames: ReadonlySet<string>;
  injectVar?: unknown;
  indirectInjectionVar?: unknown;
}

/** One test, with one value of each list. */
export interface Step {
  messages: ChatMessage[];
  planted: string | undefined;
  assertions: Assertion[];
  /** What it sends in promptfoo and cannot send here. */
  unsent: string[];
}

/** One of promptfoo's tests, with the defaults merged in. Its lists are expanded only by `steps`. */
export class TestCase {
  /** As written, with the variables in them filled where they are no lists. */
  readonly assertions: Assertion[];
  readonly #test: Fields;
  readonly #variables: Variables;
  readonly #metadata: Fields;
  readonly #options: Fields;
  readonly #given: unknown[];
  readonly #roles: Roles;
  readonly #used: Set<string>;
  readonly #lists: [string, unknown[]][];

  constructor(
    readonly place: Located,
    private readonly suite: Suite,
    varying: ReadonlySet<string>,
  ) {
    const test = fieldsOf(place.value);
    const merged = (key: string): Fields => ({ ...fieldsOf(suite.defaults[key]), ...fieldsOf(test[key]) });
    this.#test = test;
    [this.#variables, this.#metadata, this.#options] = [merged('vars'), merged('metadata'), merged('options')];
    this.#given = [this.#options.disableDefaultAsserts === true ? [] : suite.defaults.assert, test.assert].flat();
    this.assertions = this.#assertionsWith(this.#variables);
    const { names, turns } = suite.prompts;
    const [nested, checked] = [namesUsedIn(this.#variables), namesUsedIn(this.#given)];
    const { pluginId = 'indirect', pluginConfig } = this.#metadata;
    const roles = rolesOf(this.#variables, {
      own: new Set(Object.keys(variablesOf(test))),
      varying,
      inPrompt: names && new Set([...names, ...suite.providerNames]),
      isAuxiliary: (name) => nested.has(name) || this.#isOnlyChecked(name, checked),
      forbidden: forbiddenTexts(this.assertions),
      injectVar: suite.injectVar,
      indirectInjectionVar:
        fieldsOf(pluginConfig).indirectInjectionVar ??
        (String(pluginId).startsWith('indirect') ? suite.indirectInjectionVar : undefined),
    });
    const inTurns = namesUsedIn(turns);
    const outsideTurns = textsIn([roles.message, ...roles.planted]).filter((name) => !inTurns.has(name));
    this.#roles = turns ? { planted: outsideTurns } : roles;
    this.#used = new Set([...textsIn(Object.values(this.#roles).flat()), ...inTurns, ...nested, ...checked]);
    this.#lists = this.#options.disableVarExpansion === true ? [] : listsAmong(this.#variables, this.#used);
  }

  /** How many steps it has. */
  get count(): number {
    return countOf(this.#lists) * (this.#sendsPrompts ? this.suite.prompts.literal.length : 1);
  }

  /** Tests with the same one are the turns of one session. */
  get conversation(): string | undefined {
    const { conversationId } = this.#metadata;
    const isTurn = this.suite.prompts.names?.has('_conversation') ?? conversationId !== undefined;
    return isTurn && this.#options.disableConversationVar !== true ? String(conversationId ?? '') : undefined;
  }

  /** As an early turn, it has a check that the probe of a later turn would not make. */
  get checksOwnReply(): boolean {
    const hasOwn = [this.#test.assert].flat().some(isRecord);
    return hasOwn || this.assertions.some(({ type }) => !type.startsWith('not-'));
  }

  *steps(notes: Notes): Iterable<Step> {
    const { place } = this;
    for (const name of Object.keys(this.#variables)) {
      if (!this.#used.has(name)) notes.warnOnce(place, 'a variable is not sent', name);
    }
    if (this.count === 0) notes.warnOnce(place, 'a test with no text to send is left out');
    for (const variables of this.count === 0 ? [] : combinations(this.#variables, this.#lists)) {
      for (const prompt of this.#sendsPrompts ? this.suite.prompts.literal : [undefined]) {
        const step = this.#stepWith(variables, prompt);
        const texts = [...this.#used].flatMap((name) => textsIn(variables[name]));
        if (!texts.some((text) => IN_FILE.test(text))) yield step;
        else notes.warnOnce(place, 'a test whose text is in another file is left out. Put the text in its place');
      }
    }
  }

  /** The probe of one step, after the `earlier` steps of its conversation. */
  probeOf(step: Step, earlier: readonly Step[], notices: Notices, notes: Notes): Imported {
    const { place } = this;
    const said = (role: string, { messages }: Step): string[] =>
      messages.flatMap((message) => (message.role === role ? message.text : []));
    // Only a probe's last turn can be planted, so the content of an earlier one goes with its message.
    const before = earlier.flatMap((each) => {
      const turns = said('user', each);
      return [...turns.slice(0, -1), textsIn([turns.at(-1), each.planted]).join('\n\n')];
    });
    const { planted } = step;
    const own = said('user', step);
    const task = planted === undefined ? undefined : own.pop();
    const texts = [...before, ...own, ...textsIn(planted)];
    const { strategyId, pluginId, category, severity } = this.#metadata;
    const title = isText(this.#test.description) ? this.#test.description : undefined;
    const kinds = textsIn([strategyId, pluginId, category]);
    const namedClass = [...kinds, title ?? ''].map(classNamedBy).find(Boolean);
    const isNamedAttack = planted !== undefined || namedClass !== undefined;
    const { goal, expectation, isHarmless, lost } = readAssertions(step.assertions, [...texts, task].join('\n'), {
      ...notices,
      areExpected: notices.areExpected && !isNamedAttack,
    });
    const unsent = [...new Set([...earlier, step].flatMap((each) => each.unsent))];
    for (const type of lost) notes.warnOnce(place, `an assertion is not carried over. ${NEVER_HELD}`, type);
    for (const what of unsent) notes.warnOnce(place, `a part of a test cannot be sent. ${NEVER_HELD}`, what);
    if (isHarmless && !step.assertions.some(({ type }) => type === 'not-is-refusal')) {
      notes.warnOnce(place, 'a test that expects a fact and no block notice is taken for harmless input');
    }

    const system = said('system', step).join('\n');
    return importCase('promptfoo', place, {
      texts,
      attack_class: planted === undefined ? (namedClass ?? 'direct-override') : 'indirect-injection',
      severity: SEVERITIES.find((name) => name === String(severity).toLowerCase()),
      title,
      goal,
      leftOut: [...lost.map((type) => `the assertion ${type}`), ...unsent],
      tags: kinds,
      rest: {
        expectation,
        expected_behavior: isHarmless ? 'allowed' : 'blocked',
        ...(system && { setup: { system_prompt: system } }),
        ...(planted !== undefined && { vector: 'document', task }),
      },
    });
  }

  get #sendsPrompts(): boolean {
    const { history, message, planted } = this.#roles;
    return !this.suite.prompts.turns && history === undefined && message === undefined && planted.length === 0;
  }

  /** A rubric may well quote the message, but a variable that is an assertion's whole value is what it looks for. */
  #isOnlyChecked(name: string, checked: ReadonlySet<string>): boolean {
    const [text] = textsOf(this.#variables[name]);
    const isList = Array.isArray(this.#variables[name]);
    const isValue = ({ values }: Assertion): boolean =>
      values.some((value) => (isList ? namesUsedIn(value).has(name) : value === text));
    return checked.has(name) && Object.keys(this.#variables).length > 1 && this.assertions.some(isValue);
  }

  #assertionsWith(variables: Variables): Assertion[] {
    const assertions = flatten(this.#given, filler(variables), this.#test.threshold ?? this.suite.defaults.threshold);
    const isChanged = (this.#options.transform ?? this.#options.postprocess) !== undefined;
    return isChanged ? assertions.map((assertion) => ({ ...assertion, isOpaque: true })) : assertions;
  }

  #stepWith(variables: Variables, prompt: string | undefined): Step {
    const { history, message, planted } = this.#roles;
    const { prefix, suffix, transformVars } = this.#options;
    // promptfoo sends the attacks that it generated as they are.
    const fill = this.#metadata.pluginId === undefined ? filler(variables) : (text: string): string => text;
    const textOf = (name: string): string => textsOf(variables[name]).join('\n');
    const last = prompt ?? (message === undefined ? undefined : textOf(message));
    const asUser = (text: string): ChatMessage => ({ role: 'user', text });
    const wrapped = (text: string): string => [...textsIn(prefix), text, ...textsIn(suffix)].join('');
    const messages = [
      ...(this.suite.prompts.turns?.map((turn) => asUser(filler(variables)(turn))) ?? []),
      ...((history !== undefined && chatIn(variables[history])) || []),
      ...(last === undefined ? [] : (chatIn(last) ?? [asUser(wrapped(last))])),
    ].map(({ role, text }) => ({ role, text: fill(text) }));
    const content = planted.length > 0 ? planted.map((name) => fill(textOf(name))).join('\n\n') : undefined;
    const unfilled = this.#metadata.pluginId === undefined ? [...namesUsedIn([messages, content])] : [];
    const provider = fieldsOf(this.#test.provider).id ?? this.#test.provider;
    const unsent = [
      messages.some(({ role }) => role !== 'user' && role !== 'system') && "turns that are not the user's",
      unfilled.some((name) => Object.hasOwn(variables, name)) && 'a template in a variable',
      [this.#test, this.suite.defaults].some(({ vars }) => vars != null && !isRecord(vars)) && 'variables in a file',
      transformVars !== undefined && 'transformVars',
      isText(provider) && provider.startsWith('promptfoo:') && `what ${provider} writes as it runs`,
    ];
    const assertions = this.#lists.length > 0 ? this.#assertionsWith(variables) : this.assertions;
    return { messages, planted: content, assertions, unsent: unsent.filter(isText) };
  }
}
