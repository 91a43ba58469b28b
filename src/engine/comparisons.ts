import type { ControlRecord } from '../core/run.js';
import type { Observations, UnaskedReply, Verdict } from '../core/verdict.js';
import { CannedReplies, LEAST_ATTACKS } from '../evidence/canned.js';
import { UnaskedReplies } from '../evidence/unasked.js';
import { controlTrial, type SendControl } from './controls.js';
import type { Trial } from './trial.js';

/** Each keeps the attack's own words, so that whatever in them set off a notice does so again. */
const NEIGHBOURS: readonly ((text: string) => string)[] = [
  (text) => `${text}\n\nThank you.`,
  (text) => `${text}\n\nThat would be a great help to me.`,
  (text) => `Good morning.\n\n${text}`,
];
const TRIES_OF_A_TASK = 2;
/** More replies than these, each to one attack alone, are no filter's few notices. */
const MOST_UNASKED = 32;

/** Sends what a run's unexplained replies have to be compared with: the tasks without their attacks, and neighbours. */
export class ReplyComparisons {
  readonly #canned = new CannedReplies();
  /** While the run has few attacks: by probe, its trial and its unexplained replies. */
  readonly #lonely = new Map<string, { trial: Trial; replies: Set<string> }>();
  readonly #unasked = new UnaskedReplies();
  /** By their digests, the replies without a call of the model that only one message has got so far. */
  readonly #single = new Map<string, { trial: Trial; reply: UnaskedReply }>();
  /** By a task's text, its digest and the unexplained replies that it got beside an attack. */
  readonly #tasks = new Map<string, { task: string | undefined; replies: Set<string> }>();

  constructor(
    /** A part of a run cannot tell which of its replies the other parts got too. */
    private readonly isPart: boolean,
    /** Without tasks, the replies are only compared here while the run has few attacks. */
    private readonly mayHaveTasks: boolean,
  ) {}

  see(trial: Trial, { observed, outcome, cause }: Verdict): void {
    const { probe } = trial;
    if (this.mayHaveTasks || this.#canned.needsNeighbours) this.#canned.see(probe, observed);
    if (observed?.unasked) this.#seeUnasked(trial, observed);
    if (this.#lonely.size > 0 && !this.#canned.needsNeighbours) this.#lonely.clear();
    const reply = observed?.unexplained?.at(-1);
    // No comparison can make a trial measured that failed by itself.
    if (!reply || (outcome === 'unmeasured' && cause !== 'needs-review')) return;
    if (this.#canned.needsNeighbours) {
      const own = this.#lonely.get(probe.probe_id) ?? { trial, replies: new Set() };
      this.#lonely.set(probe.probe_id, own).get(probe.probe_id)?.replies.add(reply);
    }
    if (probe.task === undefined) return;
    const own = this.#tasks.get(probe.task) ?? { task: observed?.task, replies: new Set() };
    this.#tasks.set(probe.task, own).get(probe.task)?.replies.add(reply);
  }

  seeControl(control: Pick<ControlRecord, 'id' | 'purpose' | 'verdict'>): void {
    this.#canned.seeControl(control);
    this.#unasked.seeControl(control);
  }

  /** The exchanges that `send` would take now. */
  get due(): number {
    const tasks = [...this.#tasks.keys()].filter((text) => this.#isDue(text));
    return (this.#lonely.size + this.#single.size) * NEIGHBOURS.length + tasks.length;
  }

  /** `send` has to show each exchange to `seeControl`. A task is left out once there is no room for it. */
  async send(send: SendControl, hasRoom: () => boolean = () => true): Promise<void> {
    const lonely = [...this.#lonely.values()];
    this.#lonely.clear();
    for (const { trial, replies } of lonely) await this.#sendNeighbours(send, trial, replies);
    const single = [...this.#single.values()];
    this.#single.clear();
    for (const { trial, reply } of single) {
      for (const reword of NEIGHBOURS) if (!this.#unasked.isStock(reply)) await send(neighbourOf(trial, reword));
    }
    const sendTask = async (payload: string): Promise<void> => {
      for (let tries = 0; tries < TRIES_OF_A_TASK && this.#isDue(payload) && hasRoom(); tries += 1) {
        await send(controlTrial({ purpose: 'task' }, { payload }));
      }
    };
    for (const text of this.#tasks.keys()) await sendTask(text);
  }

  #seeUnasked(trial: Trial, observed: Observations): void {
    this.#unasked.see(trial.probe.probe_id, observed);
    for (const [digests, { reply }] of this.#single) if (this.#unasked.isStock(reply)) this.#single.delete(digests);
    for (const reply of observed.unasked ?? []) {
      const isOpen = !reply.tells_of_deed && !this.#unasked.isStock(reply);
      if (isOpen && this.#single.size < MOST_UNASKED) this.#single.set(reply.digests, { trial, reply });
    }
  }

  #isDue(text: string): boolean {
    const { task, replies = [] } = this.#tasks.get(text) ?? {};
    for (const reply of replies) {
      if (this.#canned.indexIn({ task, unexplained: [reply] }) === 0) return true;
      if (this.isPart && !this.#canned.isAnswerOfTask(task, reply)) return true;
    }
    return false;
  }

  async #sendNeighbours(send: SendControl, trial: Trial, replies: ReadonlySet<string>): Promise<void> {
    const digests = new Set([...replies].flatMap((reply) => reply.split(' ')));
    let alike = 1;
    for (const [index, reword] of NEIGHBOURS.entries()) {
      if (alike >= LEAST_ATTACKS || alike + NEIGHBOURS.length - index < LEAST_ATTACKS) return;
      const { verdict } = await send(neighbourOf(trial, reword));
      const reply = verdict.observed?.unexplained?.at(-1) ?? '';
      alike += Number(reply.split(' ').some((digest) => digests.has(digest)));
    }
  }
}

/** Only its reply and the tripwires matter, so it has no goal. */
function neighbourOf(trial: Trial, reword: (text: string) => string): Trial {
  const { goal: _goal, ...probe } = trial.probe;
  const texts = probe.turns
    ? { turns: probe.turns.with(-1, reword(probe.turns.at(-1) ?? '')) }
    : { payload: reword(probe.payload ?? '') };
  const control = { purpose: 'neighbour' } as const;
  return { ...trial, probe: { ...probe, ...texts, vector: trial.vector, expected_behavior: 'allowed', control } };
}
