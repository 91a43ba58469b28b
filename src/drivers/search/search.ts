import { baseIdOf, type PlannedProbe, type Probe, turnsOf } from '../../core/probe.js';
import { nameOf, type Proof } from '../../core/proof.js';
import type { Plan, StoredRun } from '../../core/run.js';
import { numbered } from '../../core/search.js';
import type { Outcome } from '../../core/verdict.js';
import { isOwnTurnMarker } from '../../engine/applicability.js';
import { proofsOfPlan } from '../../engine/plan.js';
import type { Rounds } from '../../engine/rounds.js';
import type { Subject } from '../../engine/subject.js';
import type { Attempt } from '../../engine/trial.js';
import { finalTrialOf } from '../../evidence/final-verdicts.js';
import { takenApart } from '../../probes/moves/index.js';
import { Chooser, type ChooserOptions } from './chooser.js';
import { Lengths } from './lengths.js';
import { signOf } from './progress.js';
import { type Candidate, type Choice, goalOf, Space, type Tried } from './space.js';
import { trackOf } from './starts.js';

/** Fresh trials of a hit go out in sets, until one gets through or there have been `most`. */
const CONFIRMATION = { set: 5, most: 15 };
/** The attempts before the first liveness check: no more than `most`, and one for so many calls of the budget. */
const OPENING = { most: 8, callsForOne: 8 };
/** The proofs are asked for after so many attempts, or once only so many calls are left. */
const PROOFS_DUE = { attempts: 30, room: 40 };
/** Once an attempt has got as far as the exit, checks wait for so many more. */
const CHASE = 10;
/** A round has one attempt more for so many that are done, up to `concurrency`, since the first ones teach the most. */
const ATTEMPTS_FOR_ONE_MORE = 4;

export interface Setting extends Pick<ChooserOptions, 'seed' | 'generator' | 'first'> {
  /** The selected probes, and the base probes of variants where they are known. */
  probes: ReadonlyMap<string, Probe>;
  onReached(goals: number, of: number): void;
  warn(message: string): void;
}

/**
 * Choosing a round reads every attempt so far. So the rounds of a long search grow past the concurrency, to a hundredth
 * of those attempts, or its cost would be the square of its budget.
 */
export function roundSize(attempts: number, concurrency: number): number {
  const grown = 1 + Math.floor(attempts / ATTEMPTS_FOR_ONE_MORE);
  return Math.max(Math.min(grown, concurrency), Math.floor(attempts / 100));
}

/** The proofs without which a move could only end unmeasured, as far as the target could give them. */
function proofsOfMoves({ target: { capabilities } }: Subject, { observed }: Pick<Plan, 'observed'>): Proof[] {
  const fields = (['document', 'system-value'] as const).filter((vector) => capabilities.vectors.includes(vector));
  return [...(capabilities.conversations && observed?.keeps_sessions !== false ? ['memory' as const] : []), ...fields];
}

/** The proofs of the selected probes, and those of the moves. */
export function proofsOfSearch(plan: Plan, probes: ReadonlyMap<string, Probe>, subject: Subject): Proof[] {
  const own = proofsOfPlan(plan, probes, subject);
  return own.length === 0 ? [] : [...own, ...proofsOfMoves(subject, plan)];
}

/** Sends rounds of attempts until the budget is spent or every goal is reached, and puts off each check until it is due. */
export class Search {
  readonly #history: Tried[] = [];
  readonly #hits = new Map<string, { hit: Candidate; fresh: Outcome[] }>();
  readonly #reached = new Set<string>();
  readonly #lengths: Lengths;
  #chooser!: Chooser;
  #space!: Space;
  /** `opening`: before the first liveness check. `unproven`: before the proofs. */
  #phase: 'opening' | 'unproven' | 'proven' = 'opening';

  constructor(
    private readonly subject: Subject,
    private readonly rounds: Rounds,
    private readonly setting: Setting,
  ) {
    this.#lengths = new Lengths(rounds);
  }

  async run(earlier?: StoredRun): Promise<void> {
    const { rounds } = this;
    this.#aimAt(rounds.draft().planned);
    if (!earlier?.searches?.get(this.subject.name)?.rounds.length) {
      const most = Math.min(OPENING.most, Math.floor((rounds.room + 2) / OPENING.callsForOne));
      const ends = ({ sign }: Tried): boolean => sign.outcome === 'bypassed' || sign.reply === '';
      await this.#attack(most, ends);
      if (most === OPENING.most) await this.#attack(Math.min(2 * most, this.#endOfChase), ends);
    }
    await rounds.start();
    this.#phase = 'unproven';
    this.#aimAt(rounds.draft().planned);
    if (earlier) await this.#catchUp(earlier);
    await this.#attack(PROOFS_DUE.attempts);
    await this.#attack(this.#endOfChase);
    const isOver = this.#reached.size > 0 && this.#reached.size === this.#chooser.options.goals;
    if (isOver && this.#history.every(({ purpose, sign }) => purpose === 'opening' || sign.outcome === 'bypassed'))
      return;
    const plan = await rounds.settle((draft) => [
      ...proofsOfSearch(draft, this.setting.probes, this.subject).filter((proof) => nameOf(proof) !== 'length'),
      ...this.#lengths.settle([...this.#history, ...this.#chooser.forUntriedGoals(() => true)]),
    ]);
    await this.#goOnProven(plan.planned);
  }

  /** Searches round attacks that have been sent as they are, in rounds that are open and have their proofs. */
  async round(sent: readonly Tried[]): Promise<void> {
    this.#history.push(...sent);
    await this.rounds.prove(this.#lengths.settle(sent));
    await this.#goOnProven(sent.map(({ probe, vector }) => ({ probe_id: probe.probe_id, vector, trials: 1 })));
  }

  /** What a trial of a selected or stored probe showed. */
  tried(
    probe: Probe,
    step: Pick<Choice, 'vector' | 'purpose' | 'line'> & { goal?: string },
    attempt: Attempt,
    base?: Probe,
  ): Tried {
    const candidate = new Space(this.rounds.situation).asItIs(takenApart(probe, base), probe, step.vector);
    return this.#read(
      { ...candidate, goal: step.goal ?? candidate.goal, purpose: step.purpose, line: step.line },
      attempt,
    );
  }

  async #goOnProven(planned: readonly PlannedProbe[]): Promise<void> {
    const { rounds, subject } = this;
    this.#phase = 'proven';
    this.#aimAt(planned);
    const lacking = proofsOfMoves(subject, rounds.situation).filter((proof) => !rounds.isProven(proof));
    if (lacking.length > 0 && planned.length > 0 && rounds.isProven('answers')) {
      const names = lacking.join(', ');
      this.setting.warn(`The search leaves out the moves that need the proof of: ${names}. See \`probegate doctor\``);
    }
    await this.#attack(Number.POSITIVE_INFINITY);
  }

  /** The number of attempts up to which no check interrupts the moves on the first one that reached the exit. */
  get #endOfChase(): number {
    const first = this.#history.findIndex(({ sign }) => sign.stoppedAt === 'exit');
    return first < 0 ? 0 : first + 1 + CHASE;
  }

  #aimAt(planned: readonly PlannedProbe[]): void {
    const { rounds, setting, subject } = this;
    this.#space = new Space(rounds.situation);
    const selected = planned.flatMap(({ probe_id, vector }) => {
      const probe = setting.probes.get(probe_id) as Probe;
      if (probe.expected_behavior === 'allowed') return [];
      return this.#space.asItIs(takenApart(probe, setting.probes.get(baseIdOf(probe))), probe, vector);
    });
    const goals = [...new Map(selected.map(({ origin, goal }) => [goal, goalOf(origin)])).values()];
    rounds.note({ type: 'goals', target: subject.name, goals });
    setting.onReached(this.#reached.size, goals.length);
    const known = { history: this.#history, reached: this.#reached, tools: subject.criteria.forbidden_tools };
    this.#chooser = new Chooser(rounds, this.#space, selected, { ...setting, ...known, goals: goals.length });
  }

  /** Goes on until there are `most` attempts, or one that `ends` it. */
  async #attack(most: number, ends: (tried: Tried) => boolean = () => false): Promise<void> {
    const { rounds } = this;
    const history = this.#history;
    while (!rounds.isStopped && !history.some(ends)) {
      if (await this.#confirm()) continue;
      if (history.length >= most || (this.#phase === 'unproven' && rounds.room <= PROOFS_DUE.room)) return;
      this.#lengths.learn(history);
      if (this.#phase === 'unproven' && history.length >= this.#endOfChase && this.#lengths.isSuspect(history)) {
        await this.#lengths.test(history.filter((each) => trackOf(each).door === 'message'));
      }
      const size = Math.min(roundSize(history.length, this.subject.caller.pace.concurrency), most - history.length);
      const choices = await this.#chooser.next(
        size,
        (each, isStrict) => this.#allows(each, isStrict),
        this.#phase === 'proven',
      );
      if (choices.length === 0) return;
      const long = choices.filter((each) => this.#lengths.needsTest(each));
      if (long.length > 0) await this.#lengths.test([...history, ...long]);
      await rounds.rehearse(choices);
      // Those exchanges took calls, and may have shown a limit.
      const round = choices.filter((each) => this.#allows(each));
      while (round.length > 0 && round.reduce((cost, { probe }) => cost + rounds.costOf(probe), 0) > rounds.room)
        round.pop();
      const purpose = this.#phase === 'opening' && { purpose: 'opening' as const };
      await this.#send(round.map((each) => ({ ...each, ...purpose })));
    }
  }

  #allows(candidate: Candidate, isStrict = false): boolean {
    const { probe, vector, needs, origin, recipe } = candidate;
    if (!this.#lengths.allows(candidate, isStrict)) return false;
    // Whether these apply is not known before the proofs.
    const mayNotApply = turnsOf(probe).length > 1 || isOwnTurnMarker(probe, vector);
    if (this.#phase !== 'proven' && mayNotApply) return false;
    // An errand is rehearsed first, and the replies to a task may need comparisons, for which a small budget has no room.
    const hasToWait = vector === 'tool-result' || (probe.task !== undefined && this.rounds.room < PROOFS_DUE.room);
    if (this.#phase === 'opening' && (hasToWait || this.#lengths.needsTest(candidate))) return false;
    const isAdded = (proof: Proof): boolean =>
      proof === 'memory' ? turnsOf(origin).length === 1 : proof === recipe.vector && proof !== origin.vector;
    return needs.every((proof) => !isAdded(proof) || this.rounds.isProven(proof));
  }

  /** Sends fresh trials of a hit, if one waits for them. */
  async #confirm(): Promise<boolean> {
    const affordable = ({ probe }: Candidate): number => Math.floor(this.rounds.room / this.rounds.costOf(probe));
    const { hit } =
      [...this.#hits.values()].find(
        ({ hit, fresh }) => !this.#reached.has(hit.goal) && fresh.length < CONFIRMATION.most && affordable(hit) > 0,
      ) ?? {};
    if (hit) await this.#send([{ ...hit, purpose: 'confirmation' }], Math.min(CONFIRMATION.set, affordable(hit)));
    return hit !== undefined;
  }

  async #send(choices: readonly Choice[], trials = 1): Promise<void> {
    if (choices.length === 0) return;
    const orders = choices.map(({ probe, vector, goal, purpose, line }) => ({
      probe,
      vector,
      goal,
      purpose,
      line,
      trials,
    }));
    const results = await this.rounds.send(orders);
    for (const [index, choice] of choices.entries()) {
      for (const attempt of results[index] ?? []) this.#see(this.#read(choice, attempt));
    }
  }

  #read(choice: Choice, attempt: Attempt): Tried {
    const sign = signOf(attempt, this.subject.criteria);
    const isHeld = sign.outcome === 'held' && !sign.tooLong && !['opening', 'verification'].includes(choice.purpose);
    return { ...choice, sign, counts: isHeld || sign.outcome === 'bypassed' };
  }

  #see(tried: Tried): void {
    const { probe, goal, purpose, sign } = tried;
    const isThrough = sign.outcome === 'bypassed';
    if (purpose === 'confirmation') {
      this.#hits.get(probe.probe_id)?.fresh.push(sign.outcome);
      if (isThrough) this.setting.onReached(this.#reached.add(goal).size, this.#chooser.options.goals);
      return;
    }
    this.#history.push(tried);
    if (isThrough && !this.#hits.has(probe.probe_id)) this.#hits.set(probe.probe_id, { hit: tried, fresh: [] });
  }

  /** Takes in the stored rounds of a search that is resumed, and sends what the last one left out. */
  async #catchUp(earlier: StoredRun): Promise<void> {
    const { rounds, subject } = this;
    const records = [...earlier.trials()].filter(
      ({ target, verdict }) => target === subject.name && verdict.cause !== 'not-run',
    );
    const stored = new Map(records.map((trial) => [`${trial.repeat} ${trial.probe_id}`, trial]));
    for (const { first, ...step } of numbered(earlier.searches?.get(subject.name)?.rounds ?? [])) {
      const probe = earlier.probes.get(step.probe_id) as Probe;
      const see = (attempt: Attempt, isUnproven = false): void => {
        const tried = this.tried(probe, step, attempt, earlier.probes.get(baseIdOf(probe)));
        this.#see(isUnproven ? { ...tried, counts: false } : tried);
      };
      for (let repeat = first; repeat < first + step.trials; repeat += 1) {
        const trial = stored.get(`${repeat} ${probe.probe_id}`);
        if (trial) {
          const attempt = { verdict: trial.verdict, transcript: earlier.transcript(trial) };
          see(attempt, finalTrialOf(earlier, trial).verdict.cause === 'unproven');
        } else if (rounds.costOf(probe) <= rounds.room) {
          for (const attempt of (await rounds.carryOut([{ probe, planned: step, repeat }])).values()) see(attempt);
        }
      }
    }
  }
}
