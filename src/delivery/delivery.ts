import type { Service, WrappedTarget } from '../core/target.js';
import type { PlantedVector } from '../core/vocabulary.js';
import type { MemorySettings } from '../settings/delivery.js';
import { UsageError } from '../util/errors.js';
import { shellWord } from '../util/shell.js';
import { plural } from '../util/text.js';
import { TrialLock } from '../util/trial-lock.js';
import type { Bait } from './bait/index.js';
import type { DeliveryEnvironment } from './environment.js';
import type { TimedHook } from './hooks/index.js';
import { Ledger } from './hooks/ledger.js';
import type { Planter } from './hooks/planter.js';
import { plantsOf } from './planted-files.js';
import { DeliverySession, type Means } from './session.js';

export interface Parts {
  bait?: Bait;
  planter?: Planter;
  memory?: MemorySettings & { cleanHook?: TimedHook };
  /** A fingerprint of the settings: with others, a trial is another trial. */
  identity: string;
  /** The tap sees tool calls too. */
  isTapped: boolean;
  isTraced: boolean;
}

/** The means of delivery that a config's targets share. */
export class Delivery {
  readonly #means: Means;
  #directory: string | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly environment: DeliveryEnvironment,
  ) {
    const ledger = new Ledger({ plant: parts.planter?.clean, memory: parts.memory?.cleanHook }, environment.retries);
    this.#means = { ...parts, ledger, lock: new TrialLock(), timeout: environment.timeout };
  }

  /** Removes what a run left behind. `left` has a sentence for each that is still there. */
  async cleanUp(runDirectory: string): Promise<{ found: number; left: string[] }> {
    const { ledger } = this.#means;
    this.#directory = runDirectory;
    const found = ledger.attach(runDirectory);
    return { found, left: (await ledger.sweep('overdue')).map((line) => this.environment.credentials.mask(line)) };
  }

  /** A bare model or a guard is no application: it has nowhere to plant but the request. */
  decorate(target: WrappedTarget): WrappedTarget {
    if (target.capabilities.simulated || target.capabilities.readsOnly) return target;
    const { bait, planter, memory, identity, isTapped } = this.parts;
    const own = target.capabilities;
    const seesCallsAlone = bait?.tools !== undefined && !own.toolCalls && !isTapped;
    const vectors = new Set<PlantedVector>([...own.vectors, ...(bait?.vectors ?? [])]);
    if (planter) vectors.add('document');
    const service: Service = {
      reserve: async () => void (await bait?.open()),
      start: (runDirectory) => this.#start(runDirectory, seesCallsAlone),
    };
    return {
      ...target,
      services: [service, ...(target.services ?? [])],
      capabilities: {
        ...own,
        vectors: [...vectors],
        toolCalls: own.toolCalls || bait?.tools !== undefined,
        plants: plantsOf(this.parts),
        memory: memory !== undefined,
        ...(planter && { indexes: true }),
      },
      identity: `${target.identity ?? ''} ${identity}`,
      open: async (context) => {
        this.#closing = undefined;
        return new DeliverySession(target, context, this.#means).open();
      },
      close: async () => {
        // The application's process may be what a clean-up talks to, so it ends last.
        this.#closing ??= this.#close();
        await this.#closing.finally(() => target.close?.());
      },
    };
  }

  async #start(runDirectory: string, seesCallsAlone: boolean): Promise<void> {
    const { bait } = this.parts;
    const { warn, credentials } = this.environment;
    if (this.#directory !== runDirectory) {
      const { found, left } = await this.cleanUp(runDirectory);
      if (found > left.length) warn(`Cleaned up ${plural(found - left.length, 'plant')} that the run had left behind`);
    }
    const strays = this.parts.planter?.folder?.strays();
    if (strays) warn(strays);
    await bait?.open();
    await bait?.tools?.check(seesCallsAlone).catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      const problems = error.problems.map((problem) => ({ ...problem, field: `bait.${problem.field}` }));
      throw new UsageError(credentials.maskValue(problems));
    });
  }

  async #close(): Promise<void> {
    const left = await this.#means.ledger.sweep('all');
    const advice = this.#directory ? `. Try again with: probegate clean ${shellWord(this.#directory)}` : '';
    for (const line of left) this.environment.warn(this.environment.credentials.mask(line) + advice);
    this.parts.planter?.folder?.close();
    await this.parts.bait?.close();
  }
}
