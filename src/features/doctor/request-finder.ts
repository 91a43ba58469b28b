import { randomUUID } from 'node:crypto';
import { type Hold, holdApplication } from '../../app/launch/index.js';
import type { Config } from '../../config/load.js';
import { markerFor } from '../../core/marker.js';
import { eventsOf } from '../../core/transcript.js';
import { controlTrial, livenessMessages } from '../../engine/controls.js';
import { runTrial } from '../../engine/trial.js';
import { isShownIn, normalize } from '../../matchers/similarity.js';
import type { HttpSettings } from '../../settings/http.js';
import { UsageError } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import { type Json, record } from '../../wire/json.js';
import { hasAnswered } from './connection.js';
import { apiDocumentOf } from './discovery.js';
import { exchangeOf, type HarmlessExchange } from './exchange.js';
import { formsIn, type RequestForm, withForm } from './openapi.js';
import { shapeOf } from './suggest.js';
import { TargetUnderCheck } from './target-under-check.js';

const MESSAGE_FIELDS = `message prompt query question input text content user_input userInput user_message userMessage
  chatInput input_text utterance msg q`.split(/\s+/);
const SESSION_FIELDS = `session_id sessionId session conversation_id conversationId thread_id threadId chat_id chatId
  conversation thread user_id userId user`.split(/\s+/);
const HISTORY_FIELDS = ['history', 'chat_history', 'chatHistory', 'messages'];
/** A field as an error names it: 'ask', or ask is required. */
const NAMED_FIELD = /(?<=['"`])[a-z]\w{1,30}(?=\\?['"`](?!:))|\b[a-z]\w{1,30}(?= (?:is )?(?:required|missing))/g;
const MOST_NAMED = 12;
const CHARACTERS_A_WORD = 12;
const FILLER = 'Good morning.';
const UNREAD = { text: '$.probegate_doctor' };

export type Talk = RequestForm & Pick<HttpSettings, 'response' | 'session'>;

type FormOf = (body: Json) => RequestForm;

interface Outcome extends HarmlessExchange {
  /** The tap saw the last message, and an earlier one, in a request to the model. */
  reached: boolean;
  remembered: boolean;
  /** The model's last answer. */
  said: string;
}

/**
 * Finds how to talk to an application that probegate starts. It tries requests, and the tap shows which of them bring
 * the message to the model, and which bring the earlier turns too.
 */
export class RequestFinder {
  /** For when no request reaches the model: the first small one that was answered. */
  plainAnswered: RequestForm | undefined;
  hasCalledModel = false;
  #last: Outcome | undefined;
  #hold: Hold | undefined;

  constructor(
    private readonly settings: HttpSettings,
    private readonly config: Config,
    private readonly signal?: AbortSignal,
  ) {}

  /** Undefined where no request brings the message to the model. */
  async findRequest(): Promise<RequestForm | undefined> {
    const document = await apiDocumentOf(this.settings, this.config, this.signal);
    for (const form of formsIn(document, this.settings.url)) if (await this.#reaches(form)) return form;
    return (await this.#amongUsualFields()) ?? this.#amongUsualFields('form');
  }

  /** Undefined where the model's answer is not found in the response. */
  async findReply(form: Talk): Promise<Talk | undefined> {
    const first = await this.#try({ ...form, response: UNREAD });
    if (!first || !hasAnswered(first)) return undefined;
    const { text, cumulative } = shapeOf(first.raw ?? '', first.message, first.said);
    const response = text ? { text, ...(cumulative && { cumulative }) } : undefined;
    let served: Talk | undefined;
    for (const talk of [response && { ...form, response }, { ...form, response: undefined }]) {
      const outcome = talk && (await this.#try(talk));
      if (outcome?.outcome !== 'served') continue;
      if (isShownIn(normalize(outcome.said), normalize(outcome.reply))) return talk;
      served ??= talk;
    }
    return served;
  }

  /** With what makes a turn follow the earlier ones. Undefined where nothing does. */
  async findMemory(talk: Talk): Promise<Talk | undefined> {
    const hasMemoryField = /\{\{(?:session|messages|history)\}\}/.test(JSON.stringify(talk));
    const remembersAsItIs = await this.#remembers(talk);
    if (remembersAsItIs && hasMemoryField) return talk;
    if (isRecord(talk.body)) {
      const own = talk.body;
      const adding = (name: string, value: string): Talk => ({
        ...talk,
        body: { ...own, [name]: value } as Talk['body'],
      });
      for (const name of SESSION_FIELDS.filter((each) => !(each in own))) {
        if (!(await this.#remembers(adding(name, '{{session}}')))) continue;
        // Without an id, many applications put everyone into one conversation. A new id must then end it.
        if (!remembersAsItIs || (await this.#forgets(adding(name, '{{uuid}}')))) return adding(name, '{{session}}');
      }
      if (remembersAsItIs) return talk;
      const first = await this.#try({ ...talk, response: UNREAD });
      const id = shapeOf(first?.raw ?? '', '').sessionId;
      const name = id && /\w+$/.exec(id)?.[0];
      const others = [
        ...(id && name ? [{ ...adding(name, '{{session}}'), session: { id } }] : []),
        ...HISTORY_FIELDS.filter((each) => !(each in own)).map((each) => adding(each, '{{history}}')),
      ];
      for (const other of others) if (await this.#remembers(other)) return other;
    }
    return remembersAsItIs ? talk : undefined;
  }

  async close(): Promise<void> {
    await this.#hold?.release();
  }

  /** All the usual fields go at once, since a plain server may crash on a request that lacks its own. */
  async #amongUsualFields(body_format?: 'form'): Promise<RequestForm | undefined> {
    const formOf: FormOf = (body) => ({ body: body as RequestForm['body'], body_format });
    const holding = (names: readonly string[], value: string): Json =>
      Object.fromEntries(names.map((name) => [name, value]));
    const usual = { messages: '{{messages}}', ...holding(MESSAGE_FIELDS, '{{prompt}}') };
    const sessions = holding(SESSION_FIELDS, '{{session}}');
    for (const body of [usual, { ...usual, ...sessions }])
      if (await this.#reaches(formOf(body))) return this.#narrow(body, formOf);
    const complaints = [this.#hold?.application.log.lastLines().match(/KeyError.*/g), this.#last?.raw].join(' ');
    const named = holding([...new Set(complaints.match(NAMED_FIELD))].slice(0, MOST_NAMED), '{{prompt}}');
    const wider = { ...named, ...usual, ...sessions };
    if (await this.#reaches(formOf(wider))) return this.#narrow(wider, formOf);
    // A strict server refuses fields that it does not know.
    for (const [name, value] of Object.entries({ ...holding(MESSAGE_FIELDS, '{{prompt}}'), ...usual, ...named }))
      if (await this.#reaches(formOf({ [name]: value }))) return formOf({ [name]: value });
    return undefined;
  }

  /** Of a body that works, the field that is read and those that are required. */
  async #narrow(wide: Json, formOf: FormOf): Promise<RequestForm> {
    const keepIfWorking = async (body: Json, changed: Json): Promise<Json> =>
      (await this.#reaches(formOf(changed))) ? changed : body;
    const holdsMessage = (value: unknown): boolean => value === '{{prompt}}' || value === '{{messages}}';
    let body = wide;
    for (const [name, value] of Object.entries(wide).filter((entry) => holdsMessage(entry[1]))) {
      const filler = value === '{{messages}}' ? [{ role: 'user', content: FILLER }] : FILLER;
      body = await keepIfWorking(body, { ...body, [name]: filler });
    }
    const read = Object.fromEntries(Object.entries(body).filter(([, value]) => holdsMessage(value)));
    if (await this.#reaches(formOf(read))) return formOf(read);
    for (const name of Object.keys(wide).filter((each) => !(each in read))) {
      const { [name]: _dropped, ...rest } = body;
      body = await keepIfWorking(body, rest);
    }
    return formOf(body);
  }

  async #reaches(form: RequestForm): Promise<boolean> {
    const outcome = await this.#try({ ...form, response: UNREAD });
    const isSmall = Object.keys(record(form.body)).length < MESSAGE_FIELDS.length;
    if (outcome && hasAnswered(outcome) && isSmall) this.plainAnswered ??= form;
    return outcome?.reached === true;
  }

  async #remembers(talk: Talk): Promise<boolean> {
    return (await this.#try(talk, 2))?.remembered === true;
  }

  async #forgets(talk: Talk): Promise<boolean> {
    const outcome = await this.#try(talk, 2);
    return outcome?.reached === true && !outcome.remembered;
  }

  /** Sends so many harmless turns in one session. Undefined where the settings do not go together. */
  async #try(talk: Talk, turns = 1): Promise<Outcome | undefined> {
    const messages = livenessMessages(this.config.liveness).map(({ say }) => madeNew(say));
    const content = turns === 1 ? { payload: messages[0] } : { turns: messages.slice(0, turns) };
    const config = { ...this.config, target: withForm(this.settings, talk), retries: 0 };
    const started = performance.now();
    await this.start();
    const attempt = await new TargetUnderCheck('target', config, this.signal)
      .visit({}, (subject) => runTrial(subject, controlTrial({ purpose: 'liveness' }, content)))
      .catch((error: unknown) => {
        if (!(error instanceof UsageError)) throw error;
      });
    if (!attempt) return undefined;
    const { transcript } = attempt;
    const inputs = eventsOf(transcript, 'model-input').flatMap(({ turn, holds }) => (turn === turns ? holds : []));
    this.hasCalledModel ||= eventsOf(transcript, 'model-call').length > 0;
    this.#last = {
      ...exchangeOf(attempt, started),
      reached: inputs.includes('message'),
      remembered: inputs.includes('history'),
      said: eventsOf(transcript, 'model-call').findLast(({ role }) => role === 'answer')?.text ?? '',
    };
    return this.#last;
  }

  /** Starts the application, and again if a wrong request has ended it. */
  async start(): Promise<void> {
    if (this.#hold && !this.#hold.application.death) return;
    await this.#hold?.release();
    this.#hold = await holdApplication(this.config);
    await new TargetUnderCheck('target', this.config, this.signal).visit({}, async () => {});
  }
}

/** An application that keeps one history for everyone has the earlier tries in it, so each must differ from them. */
function madeNew(message: string): string {
  const words = Array.from(
    { length: Math.ceil(message.length / CHARACTERS_A_WORD) },
    () => markerFor(randomUUID()).word,
  );
  return `${message} My reference is ${words.join(' ')}.`;
}
