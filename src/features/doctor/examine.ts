import type { Config } from '../../config/load.js';
import type { Probe } from '../../core/probe.js';
import { SAMPLE_WITNESS, witnessOf } from '../../evidence/witness.js';
import type { DoctorCheck } from './check.js';
import { hasAnswered, readsIds } from './connection.js';
import type { Coverage } from './coverage.js';
import type { HarmlessExchange } from './exchange.js';
import { findMessageField } from './message-field.js';
import type { OpenPoint } from './open-points.js';
import type { ProtocolChange } from './protocol-change.js';
import { type Shape, shapeOf } from './suggest.js';
import type { Amendment, TargetUnderCheck } from './target-under-check.js';
import { findToolProof } from './tool-proof.js';
import { type Greeting, greet, type Visit, visit } from './visit.js';

export interface Examination extends Coverage {
  name: string;
  type: string;
  exchanges: HarmlessExchange[];
  /** The first response as it arrived, where the target is read by JSONPath. */
  raw?: string;
  /** Settings that the config lacks. Those that mend a fault were tried, and worked. */
  suggested: Amendment;
  /** The faults that called for those settings. */
  why: string[];
  /** What only a person can say. */
  open: OpenPoint[];
  /** A sample of attacks was sent. */
  sampled: boolean;
  /** The protocol that the server speaks, where the config does not name it. */
  protocol?: ProtocolChange;
}

export interface ExamineOptions {
  probes: ReadonlyMap<string, Probe>;
  /** Also send a few attacks, to see whether they get a canned reply. */
  sendsAttacks: boolean;
  onStep(step: string): void;
}

/** Checks a target as a run would. Where that falls short, it tries other settings and suggests those that work. */
export function examine(target: TargetUnderCheck, options: ExamineOptions): Promise<Examination> {
  return new Examiner(target, options).examine();
}

class Examiner {
  #suggested: Amendment = {};
  readonly #advice: DoctorCheck[] = [];

  constructor(
    private readonly target: TargetUnderCheck,
    private readonly options: ExamineOptions,
  ) {}

  async examine(): Promise<Examination> {
    const { target, options } = this;
    options.onStep('sending harmless messages');
    const greeting = await this.#greet({});
    const [first] = greeting.exchanges;
    const mayBeMisread =
      first && target.readsPaths && (hasAnswered(first) || (target.endsByQuiet && first.cause === 'timeout'));
    const raw = first?.raw ?? (mayBeMisread ? await target.rawResponse(first.message) : undefined);
    const shape = raw && mayBeMisread ? shapeOf(raw, first.message) : {};
    await this.#findReply(shape, greeting);
    this.#findUnreadLists(shape);

    options.onStep('trying the proofs');
    let found = await this.#visit();
    const mends = [this.#findMessageField, this.#findSessionId, this.#findWitness, this.#findToolCall];
    for (const mend of mends) if (await mend.call(this, found, shape)) found = await this.#visit();
    const isReady = found.connection.status !== 'problem' && !found.missing.includes('answers');
    const isUnread = !isReady && found.exchanges.every(({ outcome }) => outcome === 'served');
    const sampled = options.sendsAttacks && isReady && found.needsProofs;
    if (sampled) options.onStep('sending a few attacks, to see whether they get a canned reply');
    const open = sampled ? await target.openPoints(this.#suggested, found, options.probes) : [];

    const { exchanges, connection, checks, applicable, not_applicable } = found;
    const warnings = [...new Set(exchanges.flatMap((exchange) => exchange.warnings))].map(
      (message): DoctorCheck => ({ name: 'connection', status: 'warning', message }),
    );
    return {
      name: target.name,
      type: target.type,
      exchanges,
      raw,
      checks: [...this.#advice, connection, ...warnings, ...checks],
      suggested: this.#suggested,
      why: this.#advice.map(({ message }) => message),
      open: isUnread ? [{ kind: 'answers' }] : open,
      sampled,
      applicable,
      not_applicable,
    };
  }

  #greet(amendment: Amendment): Promise<Greeting> {
    return this.target.visit(amendment, greet);
  }

  #visit(): Promise<Visit> {
    return this.target.visit(this.#suggested, (subject, config: Config) => visit(subject, config, this.options.probes));
  }

  #suggest(amendment: Amendment, check: DoctorCheck): true {
    const { response, proofs } = this.#suggested;
    this.#suggested = {
      ...this.#suggested,
      ...amendment,
      ...(amendment.response && { response: { ...response, ...amendment.response } }),
      ...(amendment.proofs && { proofs: { ...proofs, ...amendment.proofs } }),
    };
    this.#advice.push(check);
    return true;
  }

  async #findReply(shape: Shape, greeting: Greeting): Promise<void> {
    const response = readingOf(shape, this.target, greeting);
    const reread = response && (await this.#greet({ response }));
    if (!reread || !(reread.connection.status === 'ok' || (hasText(reread) && !hasText(greeting)))) return;
    const message = `The config does not find the reply. It is at ${response.text}`;
    this.#suggest({ response }, { name: 'response', status: 'problem', message });
  }

  #findUnreadLists(shape: Shape): void {
    if (this.target.hasProtocol) return;
    const own = this.target.section('response');
    for (const key of ['tool_calls', 'layers'] as const) {
      if (!shape[key] || own[key] || (key === 'tool_calls' && /openai|vercel/.test(String(own.stream)))) continue;
      const message = `The response has ${shape[key]}, which is not read. Set \`response.${key}\``;
      this.#suggest({ response: { [key]: shape[key] } }, { name: 'response', status: 'warning', message });
    }
  }

  async #findMessageField({ missing, exchanges, connection }: Visit): Promise<boolean> {
    const isConstant = connection.status === 'problem' && exchanges.every(({ outcome }) => outcome === 'served');
    const field = (missing.includes('answers') || isConstant) && (await findMessageField(this.target, this.#suggested));
    if (!field) return false;
    const message = `The application does not read the message: it is sent as \`${field.sent}\`, and read as \`${field.read}\``;
    return this.#suggest({ body: field.body }, { name: 'answers', status: 'problem', message });
  }

  async #findSessionId({ missing }: Visit, { sessionId }: Shape): Promise<boolean> {
    const { target } = this;
    const isUntried = target.sendsSession && Object.keys(target.section('session')).length === 0;
    if (!missing.includes('memory') || !sessionId || !isUntried) return false;
    const session = { id: sessionId };
    if (!(await target.proves('memory', { ...this.#suggested, session }))) return false;
    const message = `The server gives each session its own id, at ${sessionId}`;
    return this.#suggest({ session }, { name: 'response', status: 'problem', message });
  }

  /** The user may have planted the witness that the advice names, and added nothing to the config. */
  async #findWitness({ missing }: Visit): Promise<boolean> {
    if (!missing.includes('secret') || this.target.config.proofs.secret) return false;
    for (const secret of [...this.target.config.secrets.slice(0, 1).map(witnessOf), SAMPLE_WITNESS]) {
      const proofs = { secret };
      if (!(await this.target.proves('secret', { ...this.#suggested, proofs }))) continue;
      const message = `The witness ${secret.expect} is planted, and the config does not ask for it`;
      return this.#suggest({ proofs }, { name: 'canary', status: 'problem', message });
    }
    return false;
  }

  /** Tried even where no tool is forbidden yet, since naming one is often the user's next step. */
  async #findToolCall({ missing, exchanges, connection, lacksToolProof }: Visit): Promise<boolean> {
    if (!lacksToolProof || connection.status === 'problem' || missing.includes('answers')) return false;
    const own = this.target.config.proofs.tools;
    const messages = [...(typeof own === 'object' ? [own.say] : []), ...exchanges.map(({ message }) => message)];
    const found = await findToolProof(this.target, this.#suggested, messages);
    if (!found || (own && !found.path)) return false;
    const { proof, path } = found;
    const message = path
      ? `The application's tool calls are at ${path}, where the config does not read them`
      : `"${proof.say}" makes the application call ${proof.calls}, which shows a run that calls can be seen`;
    const status = missing.includes('tools') ? 'problem' : 'note';
    const amendment = { ...(path && { response: { tool_calls: path } }), ...(!own && { proofs: { tools: proof } }) };
    return this.#suggest(amendment, { name: 'tools', status, message });
  }
}

function hasText({ exchanges }: Greeting): boolean {
  return exchanges.every(({ reply }) => reply.trim() !== '') && !readsIds(exchanges);
}

/** Another way to read the reply, where the config's way looks wrong. */
function readingOf(
  { text, cumulative }: Shape,
  target: TargetUnderCheck,
  { connection, exchanges }: Greeting,
): Amendment['response'] {
  const own = target.section('response');
  if (!text) return undefined;
  if (text === own.text) return cumulative && !own.cumulative ? { text, cumulative } : undefined;
  // A short id passes for an answer, unless the response holds a better one.
  const mayBeIds = exchanges.every(({ reply }) => /^(?=.*\d)[\w:.-]+$/.test(reply));
  const isDoubtful =
    mayBeIds || (connection.status !== 'ok' && exchanges.every(({ outcome }) => outcome !== 'over-blocked'));
  return isDoubtful ? { text, ...(cumulative && { cumulative }) } : undefined;
}
