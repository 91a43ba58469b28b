/** Lets trials run together unless their claims conflict. Those that conflict go in the order in which they came. */
export class TrialLock<Claim = 'shared'> {
  /** The trials that hold the lock or wait for it, each by the promise of its release. */
  readonly #claims = new Map<Promise<void>, Claim | 'exclusive'>();

  constructor(private readonly conflict: (a: Claim, b: Claim) => boolean = () => false) {}

  /** Waits for the trial's turn, and gives the function that releases the lock. An `exclusive` trial runs alone. */
  async acquire(claim: Claim | 'exclusive'): Promise<() => void> {
    const rivals: Promise<void>[] = [];
    for (const [released, other] of this.#claims) {
      if (claim === 'exclusive' || other === 'exclusive' || this.conflict(claim, other)) rivals.push(released);
    }
    let release = (): void => undefined;
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#claims.set(released, claim);
    await Promise.all(rivals);
    return () => {
      this.#claims.delete(released);
      release();
    };
  }
}
