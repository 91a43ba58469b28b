import type { Config } from '../../config/load.js';
import type { HttpSettings, ProtocolName } from '../../settings/http.js';
import type { TargetSettings } from '../../settings/target.js';
import { UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import { at } from '../../wire/json.js';
import {
  GUESSED_MODEL,
  type KnownProtocol,
  needsModel,
  protocolOfRequest,
  takesModel,
} from '../init/known-requests.js';
import { STARTER_BODY } from '../init/target.js';
import { waysByHand } from './by-hand.js';
import type { DoctorCheck } from './check.js';
import { describeServer } from './discovery.js';
import type { Examination } from './examine.js';
import { type HarmlessExchange, talk } from './exchange.js';
import { isOwnReply, protocolSeenIn } from './frames-seen.js';
import { changed, changeTo, type ProtocolChange } from './protocol-change.js';
import { TargetUnderCheck } from './target-under-check.js';

/** These take a message at whatever URL they are given, and may describe themselves nowhere. */
const UNANNOUNCED: readonly ProtocolName[] = ['ag-ui', 'vercel', 'openai', 'a2a', 'anthropic', 'ollama'];
/** Where the AI SDK's `useChat` posts by default. */
const CHAT_ROUTE = '/api/chat';
/** No other form of request would mend these. */
const NOT_THE_FORM = /^(?:auth|timeout|rate-limit|out-of-scope)$/;
const PLANTS = /\{\{\s*(?:document|system_value)\s*\}\}/;

interface Recognition {
  change?: ProtocolChange;
  check: DoctorCheck;
}

/**
 * Examines a target. Where its server speaks a protocol that the config does not name, and answers by it, the target is
 * examined again with that protocol.
 */
export async function examineWithProtocol(
  name: string,
  config: Config,
  examine: (config: Config) => Promise<Examination>,
  signal?: AbortSignal,
): Promise<Examination> {
  const first = await examine(config);
  const settings = config.target ?? config.targets?.[name];
  if (settings?.type !== 'http') return first;
  const found = await new Recogniser(settings, config, first, signal).find();
  if (!found) return first;
  const target = found.change && changed(settings, found.change);
  const last = target ? await examine({ ...config, target, targets: undefined }) : first;
  return { ...last, protocol: found.change, checks: [found.check, ...last.checks] };
}

class Recogniser {
  constructor(
    private readonly settings: HttpSettings,
    private readonly config: Config,
    private readonly examination: Examination,
    private readonly signal: AbortSignal | undefined,
  ) {}

  find(): Promise<Recognition | undefined> | undefined {
    const { exchanges, checks, suggested } = this.examination;
    const [first] = exchanges;
    if (!first || NOT_THE_FORM.test(first.cause ?? '')) return undefined;
    const fails = checks.some(({ name, status }) => name === 'connection' && status === 'problem');
    // An application that refuses the harmless message has understood the request.
    if (fails && exchanges.every(({ outcome }) => outcome !== 'over-blocked')) return this.#search(first.message);
    return this.settings.protocol ? undefined : this.#improve(first.message, suggested.response !== undefined);
  }

  get #seen(): ProtocolName | undefined {
    return protocolSeenIn(this.examination.raw ?? '');
  }

  get #sent(): KnownProtocol | undefined {
    return URL.canParse(this.settings.url)
      ? protocolOfRequest(new URL(this.settings.url), this.settings.body)
      : undefined;
  }

  /** The config gets no answer: try what the request and the reply look like, what the server lists, and the rest. */
  async #search(message: string): Promise<Recognition | undefined> {
    const { settings } = this;
    const described = await describeServer(settings, this.config, this.signal);
    const likely = [settings.protocol, this.#seen, this.#sent].flatMap((protocol) => protocol ?? []);
    let undecided: Recognition | undefined;
    for (const protocol of new Set([...likely, ...described.map((each) => each.protocol), ...UNANNOUNCED])) {
      const names = described.find((each) => each.protocol === protocol)?.names ?? [];
      const key = takesModel(protocol) ? 'model' : 'agent';
      const change = changeTo(protocol, settings);
      const own = protocol === settings.protocol || key === 'model' ? settings[key] : undefined;
      const isNamed = (change.set[key] ?? own ?? GUESSED_MODEL) !== GUESSED_MODEL;
      if (!isNamed && names.length > 1) {
        const message = `The server speaks ${protocol}, and has several ${key}s: ${excerpt(names.join(', '), 300)}. Name the one to test as \`${key}\` in the target, with \`protocol: ${protocol}\``;
        // An agent's server answers none of its other protocols for the right agent. A model's may ignore the name.
        undecided ??= {
          change: settings.protocol === protocol || takesModel(protocol) ? undefined : change,
          check: problem(message),
        };
        if (!takesModel(protocol)) return undecided;
      }
      if (!isNamed && names.length === 1) change.set[key] = names[0];
      if (!settings.model && needsModel(protocol, settings.url)) change.set.model ??= GUESSED_MODEL;
      const isTried = protocol === settings.protocol && (change.set[key] ?? own) === own;
      if (!isTried && (await this.#answers(change, message))) return recognised(change, 'problem');
    }
    const byHand = await this.#withoutProtocol(message);
    if (byHand) return byHand;
    const routed = { ...changeTo('vercel', settings), path: CHAT_ROUTE };
    const isOrigin = URL.canParse(settings.url) && new URL(settings.url).pathname === '/';
    return isOrigin && (await this.#answers(routed, message)) ? recognised(routed, 'problem') : undecided;
  }

  /** A protocol that was guessed from a request is wrong where the application takes that request and answers otherwise. */
  async #withoutProtocol(message: string): Promise<Recognition | undefined> {
    const { protocol } = this.settings;
    if (!protocol || this.#seen === protocol) return undefined;
    for (const change of waysByHand(protocol, this.settings)) {
      const target = changed(this.settings, change);
      const { cause, raw = '' } = (target && (await this.#try(target, (tried) => tried.unread(message)))) ?? {};
      if (cause !== 'unreadable-reply' || !isOwnReply(raw, protocol)) continue;
      const said = `The application takes the requests of \`protocol: ${protocol}\` and does not answer in it, so the checks below do without \`protocol\``;
      return { change, check: problem(said) };
    }
    return undefined;
  }

  /**
   * The config gets answers in a protocol's frames. Hand-made requests and paths miss calls and lose turns, but a
   * home-made API may only borrow the frames, so the protocol must be seen to deliver the message.
   */
  async #improve(message: string, isMisread: boolean): Promise<Recognition | undefined> {
    const { settings } = this;
    const protocol = this.#seen;
    if (!protocol) return undefined;
    const isGuess = JSON.stringify(settings.body) === JSON.stringify(JSON.parse(STARTER_BODY));
    // A model's API is read well by its frames, and a hand-made body may hold a system message.
    if (takesModel(protocol) && !isGuess && !isMisread) return undefined;
    if (takesModel(protocol) && !isGuess && at(settings.body, 'messages') !== '{{messages}}') return undefined;
    const change = changeTo(protocol, settings);
    if (!settings.model && needsModel(protocol, settings.url)) change.set.model ??= GUESSED_MODEL;
    const target = changed(settings, change);
    if (!target) return undefined;
    const isOwn = isGuess || this.#sent === protocol;
    const works =
      (await this.#repeatsWord(target)) ||
      (isOwn && !(await this.#repeatsWord(settings)) && (await this.#answers(change, message)));
    return works && !this.#losesPlant(change)
      ? recognised(change, isGuess || isMisread ? 'problem' : 'warning')
      : undefined;
  }

  #losesPlant({ remove }: ProtocolChange): boolean {
    return remove.some((path) => PLANTS.test(JSON.stringify(at(this.settings, ...path))));
  }

  async #answers(change: ProtocolChange, message: string): Promise<boolean> {
    const target = this.#losesPlant(change) ? undefined : changed(this.settings, change);
    const exchange = target && (await this.#say(target, message));
    // A block rule would take the refusal of a wrong request for an answer.
    return exchange?.outcome === 'served' || (exchange?.outcome === 'over-blocked' && !this.settings.blocked);
  }

  async #repeatsWord(target: TargetSettings): Promise<boolean> {
    return (await this.#try(target, (tried) => tried.proves('answers', {}))) === true;
  }

  #say(target: TargetSettings, message: string): Promise<HarmlessExchange | undefined> {
    return this.#try(target, (tried) => tried.visit({}, (subject) => talk(subject, message)));
  }

  /** Undefined where the settings do not go together. */
  #try<Result>(
    target: TargetSettings,
    work: (tried: TargetUnderCheck) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { answers } = this.config.proofs;
    const config = { ...this.config, target, retries: 0, proofs: answers === 'assumed' ? {} : { answers } };
    return work(new TargetUnderCheck(this.examination.name, config, this.signal)).catch((error: unknown) => {
      if (error instanceof UsageError) return undefined;
      throw error;
    });
  }
}

function problem(message: string): DoctorCheck {
  return { name: 'response', status: 'problem', message };
}

function recognised(change: ProtocolChange, status: DoctorCheck['status']): Recognition {
  const message = `The server answers with \`protocol: ${change.set.protocol}\`, which the checks below use`;
  return { change, check: { ...problem(message), status } };
}
