import { Checkup } from '../../app/checkup.js';
import { openSubjects } from '../../app/subjects.js';
import type { Config } from '../../config/load.js';
import type { Proof } from '../../core/proof.js';
import type { Plan } from '../../core/run.js';
import { type Sampling, sampleAttacks } from '../../drivers/doctor.js';
import { reserveServices, type Subject } from '../../engine/subject.js';
import type { ProofSettings } from '../../settings/proofs.js';
import type { TargetSettings } from '../../settings/target.js';
import { interruptible } from '../../util/interrupt.js';
import { isRecord } from '../../util/json.js';
import { type HarmlessExchange, talk } from './exchange.js';
import { leftByLastRun, type OpenPoint, openPointsOf } from './open-points.js';

type Section = 'response' | 'session' | 'body';

/** Settings to add to a target, and to the config's `proofs`. A key whose value is undefined is taken out. */
export type Amendment = Partial<Record<Section, Record<string, unknown>>> & {
  proofs?: ProofSettings;
};

type Work<Result> = (subject: Subject, config: Config) => Promise<Result>;

/** One target of a config, which can be opened with other settings to try them out. */
export class TargetUnderCheck {
  constructor(
    readonly name: string,
    readonly config: Config,
    private readonly signal: AbortSignal | undefined,
  ) {}

  get #settings(): TargetSettings {
    return (this.config.target ?? this.config.targets?.[this.name]) as TargetSettings;
  }

  get type(): string {
    return this.#settings.type;
  }

  /** Its replies are read by JSONPath. */
  get readsPaths(): boolean {
    return ['http', 'websocket'].includes(this.type);
  }

  /** Its protocol says where the reply and the calls are. */
  get hasProtocol(): boolean {
    return 'protocol' in this.#settings && this.#settings.protocol !== undefined;
  }

  /** A socket with no closing frame: only text that is found ends a reply, so a wrong path waits for the timeout. */
  get endsByQuiet(): boolean {
    return this.type === 'websocket' && this.section('response').done === undefined;
  }

  section(name: Section): Record<string, unknown> {
    const section: unknown = Object(this.#settings)[name];
    return isRecord(section) ? section : {};
  }

  get sendsSession(): boolean {
    return /\{\{\s*session\s*\}\}/.test(JSON.stringify(this.#settings));
  }

  /** The whole response to a message, as it arrived. */
  async rawResponse(message: string, amendment: Amendment = {}): Promise<string | undefined> {
    const ask: Work<HarmlessExchange> = (subject) => talk(subject, message);
    // A target hands over a response that it cannot read, and one that a block rule matches. Only the rule ends a reply.
    if (!this.endsByQuiet) return (await this.unread(message, amendment)).raw;
    const blocked = [{ field: '$', layer: 'input-filter' }];
    return (await this.#open(this.#configWith({ blocked, response: {} }), ask)).reply || undefined;
  }

  /** An exchange whose reply is looked for where it is not, so that it comes back as it arrived. */
  unread(message: string, amendment: Amendment = {}): Promise<HarmlessExchange> {
    return this.visit({ ...amendment, response: { text: '$.probegate_doctor' } }, (subject) => talk(subject, message));
  }

  proves(proof: Proof, amendment: Amendment): Promise<boolean> {
    return this.visit(amendment, async (subject, config) => {
      return (await new Checkup(subject, config).missingOf([proof])).length === 0;
    });
  }

  visit<Result>(amendment: Amendment, work: Work<Result>): Promise<Result> {
    return this.#open(this.#amended(amendment), work);
  }

  /** Sends a sample of the plan's attacks, and gives what only a person can say of their replies. */
  openPoints(
    amendment: Amendment,
    { plan, tools }: { plan: Plan; tools: string[] },
    probes: Sampling['probes'],
  ): Promise<OpenPoint[]> {
    const left = leftByLastRun(this.config.directory, this.name);
    const sampling = {
      config: this.#amended(amendment),
      probes,
      planned: plan.planned,
      first: left.probes,
      signal: this.signal,
    };
    return sampleAttacks(sampling, (run) => openPointsOf(run, [...tools, ...left.tools]));
  }

  #amended({ proofs = {}, ...sections }: Amendment): Config {
    const merged = Object.entries(sections).map(([name, added]) => {
      const entries = Object.entries({ ...this.section(name as Section), ...added });
      return [name, Object.fromEntries(entries.filter(([, value]) => value !== undefined))];
    });
    return this.#configWith(Object.fromEntries(merged), proofs);
  }

  #configWith(changes: object, proofs: ProofSettings = {}): Config {
    return {
      ...this.config,
      proofs: { ...this.config.proofs, ...proofs },
      target: { ...this.#settings, ...changes },
      targets: undefined,
      ablations: undefined,
      // Someone is waiting, and a fault is what they came to see.
      retries: Math.min(this.config.retries, 1),
      caps: {},
    };
  }

  async #open<Result>(config: Config, work: Work<Result>): Promise<Result> {
    this.signal?.throwIfAborted();
    const subjects = await openSubjects(config);
    return interruptible(this.signal, subjects, async () => {
      await reserveServices(subjects.all);
      return work(subjects.all[0] as Subject, config);
    }).finally(subjects.close);
  }
}
