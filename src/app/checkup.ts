import type { Config } from '../config/load.js';
import type { Proof } from '../core/proof.js';
import type { ControlRecord, JournalRecord, LivenessRound, Placed } from '../core/run.js';
import { SenderMonitor } from '../engine/monitor.js';
import { localSender } from '../engine/sender.js';
import type { Subject } from '../engine/subject.js';
import { Liveness } from '../evidence/liveness.js';
import type { Proofs } from '../evidence/proofs.js';
import { Leaks } from '../measure/leaks.js';
import { type LivenessConfig, livenessOf } from './liveness.js';

/** Everything outside a stored run happens in one place. */
export const HERE = { segment: 0, line: 0 };

/** A run's liveness checks and proofs, by the run's own code, for `doctor`, which stores nothing. */
export class Checkup {
  readonly monitor: SenderMonitor;
  readonly leaks = new Leaks();
  readonly controls: ControlRecord[] = [];
  readonly #rounds: (LivenessRound & Placed)[] = [];

  constructor(
    private readonly subject: Subject,
    { proofs, ...config }: LivenessConfig & Pick<Config, 'proofs'>,
    private readonly onControl?: (control: ControlRecord) => void,
  ) {
    const recorder = { note: (record: JournalRecord): void => this.#note(record) };
    this.monitor = new SenderMonitor(localSender(subject), subject, {
      liveness: livenessOf(config),
      proofs,
      recorder,
    });
  }

  get proofs(): Proofs {
    return this.monitor.proofs;
  }

  async checkLiveness(): Promise<Liveness> {
    await this.monitor.check('before');
    return new Liveness(this.#rounds, this.subject.criteria.classifier === true);
  }

  /** Tries for those of the proofs that are not shown yet, and gives those that stay missing. */
  async missingOf(needed: readonly Proof[]): Promise<Proof[]> {
    const missing = (): Proof[] => needed.filter((proof) => !this.proofs.has(proof, HERE));
    await this.monitor.prove(missing());
    return missing();
  }

  #note(record: JournalRecord): void {
    if (record.type === 'liveness') this.#rounds.push({ ...record, ...HERE });
    if (record.type !== 'control') return;
    this.controls.push(record);
    this.onControl?.(record);
    this.leaks.see(record.verdict, { exchange: 'control', probe_id: record.purpose });
  }
}
