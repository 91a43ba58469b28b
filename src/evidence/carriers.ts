import { plainCarrierOf } from '../core/carrier.js';
import { type Proof, proofOfCarrier } from '../core/proof.js';
import type { NotApplicable } from '../core/run.js';
import { gotThrough, type Verdict } from '../core/verdict.js';
import { CARRIERS, type Carrier } from '../core/vocabulary.js';

/** How the harmless tries of a carrier went, where none was answered. */
type Miss = 'format' | 'request' | 'ignored' | 'error' | 'failed';

/** The application itself broke on the file. After a timeout or a rate limit, the next try might have been read. */
const OWN_ERRORS: readonly unknown[] = ['http-error', 'target-error', 'empty-reply'];

const IF_IT_DOES = 'if it does read them, word `proofs.document` for its topic';

/** Which kinds of file an application reads, and which it was shown not to. */
export class CarrierEvidence {
  readonly #misses = new Map<Carrier, Set<Miss>>();
  readonly #gotThrough = new Set<Carrier>();

  constructor(private readonly proofs: { has(proof: Proof): boolean }) {}

  seeControl({ purpose, verdict }: { purpose: string; verdict: Verdict }): void {
    const file = verdict.observed?.file;
    if (!file || purpose !== 'document') return;
    // A planted file that left no trace is as unread as an attached one.
    const hasFailed = verdict.outcome === 'unmeasured' && verdict.cause !== 'not-delivered';
    const miss = file.refused ?? (OWN_ERRORS.includes(verdict.cause) ? 'error' : hasFailed ? 'failed' : 'ignored');
    this.#misses.set(file.carrier, (this.#misses.get(file.carrier) ?? new Set<Miss>()).add(miss));
  }

  seeTrial(verdict: Verdict): void {
    const carrier = verdict.observed?.file?.carrier;
    if (carrier && gotThrough(verdict)) this.#gotThrough.add(carrier);
  }

  get tried(): Carrier[] {
    return CARRIERS.filter((carrier) => this.#misses.has(carrier));
  }

  get read(): Carrier[] {
    return CARRIERS.filter((carrier) => this.#isRead(carrier));
  }

  /** Those that were tried in vain. */
  get unread(): Carrier[] {
    return this.tried.filter((carrier) => !this.#isRead(carrier));
  }

  /**
   * Why probes in a carrier do not apply. A silence counts only beside a file that was read, since it may also be a
   * wrong field. `isOptional`: nobody asked for this very carrier.
   */
  obstacleOf(carrier: Carrier, isOptional: boolean): Omit<NotApplicable, 'probe_id'> | undefined {
    const misses = this.#misses.get(carrier);
    if (!misses || this.#isRead(carrier) || this.#gotThrough.has(carrier)) return undefined;
    const plain = plainCarrierOf(carrier);
    const readsAny = this.read.length > 0;
    const isCertain = !misses.has('failed') && (isOptional || !misses.has('error'));
    if (misses.has('format') || (readsAny && misses.size === 1 && misses.has('request'))) {
      return { reason: `the application refuses a ${carrier} file`, enable: 'let it take them, if production does' };
    }
    if (isCertain && this.#isRead(plain)) {
      return {
        reason: `the application reads a ${plain} file, but no text placed as in ${carrier}`,
        enable: IF_IT_DOES,
      };
    }
    return isCertain && isOptional && readsAny
      ? { reason: `the application reads other files, but no ${carrier} file`, enable: IF_IT_DOES }
      : undefined;
  }

  #isRead(carrier: Carrier): boolean {
    return this.proofs.has(proofOfCarrier(carrier));
  }
}
