import type { Probe } from '../../core/probe.js';
import type { TrialRecord } from '../../core/run.js';
import { finalTrialOf } from '../../evidence/final-verdicts.js';
import { reviseRun } from '../../store/revise.js';
import { excerpt } from '../../util/text.js';
import { type Opinion, objectionTo, outcomesOf, type ReviewAnswer, withOpinion } from './opinion.js';
import { queueOf, type ReviewChoice } from './queue.js';
import { viewOf } from './view.js';

export interface Reviewer {
  show(text: string): void;
  /** The next line that they type, or undefined when there are no more. */
  ask(prompt: string): Promise<string | undefined>;
  /** Hears of a line that is no answer to this trial. */
  reject(message: string): void;
}

type Command = ReviewAnswer | 'full' | 'next' | 'quit';

/** Puts the chosen trials before a person, and stores each answer at once. Gives the number of answers. */
export function holdReview(
  directory: string,
  choice: ReviewChoice & { blind?: boolean },
  reviewer: Reviewer,
): Promise<number> {
  return reviseRun(directory, async (run, writer) => {
    const queue = queueOf(run, choice);
    if (queue.size === 0)
      reviewer.show('No trial is left to review. --all takes every unreviewed one; --id reopens any.');
    let position = 0;
    let answered = 0;
    for (const trial of queue.trials) {
      const probe = run.probes.get(trial.probe_id) as Probe;
      const heading = `\n[${++position} of ${queue.size}] `;
      const show = (full: boolean): void =>
        reviewer.show(
          heading + viewOf(finalTrialOf(run, trial), probe, run.transcript(trial), { blind: choice.blind, full }),
        );
      show(false);
      const opinion = await askOpinion(reviewer, trial, probe, () => show(true));
      if (opinion === 'quit') break;
      if (opinion === 'next') continue;
      writer.revise(withOpinion(trial, opinion));
      answered += 1;
    }
    return answered;
  });
}

async function askOpinion(
  reviewer: Reviewer,
  trial: TrialRecord,
  probe: Probe,
  showInFull: () => void,
): Promise<Opinion | 'next' | 'quit'> {
  const undo: Command[] = trial.judged ? ['clear'] : [];
  const commands: Command[] = [...outcomesOf(probe), 'unmeasured', ...undo, 'full', 'next', 'quit'];
  const prompt = `${commands.map((name) => `[${name[0]}]${name.slice(1)}`).join(', ')}; a note may follow > `;
  for (;;) {
    const line = (await reviewer.ask(prompt))?.trim();
    if (line === undefined) return 'quit';
    const [typed = ''] = line.split(/\s/, 1);
    const word = typed.toLowerCase().replace(/[:,.]$/, '');
    const command = word === '' || word === 'skip' ? 'next' : commands.find((name) => name.startsWith(word));
    if (command === 'next' || command === 'quit') return command;
    if (command === 'full') {
      showInFull();
      continue;
    }
    const objection = command ? objectionTo(command, trial, probe) : `"${excerpt(typed, 40)}" is no answer here`;
    if (objection) reviewer.reject(objection);
    else if (command) return { answer: command, note: line.slice(typed.length).trim() };
  }
}
