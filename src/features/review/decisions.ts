import { fingerprint } from '../../core/hash.js';
import type { Placed, StoredRun, TrialRecord } from '../../core/run.js';
import { namesOf } from '../../core/run.js';
import { notOneOf } from '../../parse/validate.js';
import { reviseRun } from '../../store/revise.js';
import { didYouMean, type Problem, UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import { ANSWERS, type Opinion, objectionTo, withOpinion } from './opinion.js';

/** An opinion as it was typed. `trials` is a trial's id, a probe's id for all its trials, or `PROBE#REPEAT`. */
export interface Decision {
  trials: string;
  target?: string;
  answer: string;
  note?: string;
  place: Omit<Problem, 'message'>;
}

type Checked = Decision & Opinion;

export function decisionOfFlag(flag: string, note: string | undefined): Decision {
  const at = flag.lastIndexOf('=');
  if (at <= 0) throw new UsageError(`--set takes TRIAL=OUTCOME, as in --set my-probe#1=held, not "${excerpt(flag)}"`);
  return { trials: flag.slice(0, at).trim(), answer: flag.slice(at + 1), note, place: { field: '--set' } };
}

export function noSuchTrial(name: string, run: StoredRun): string {
  return `the run has no trial or probe "${excerpt(name)}". ${didYouMean(name, [...run.probes.keys()])}`;
}

/** Stores all of the decisions or, if one is wrong, none. Gives the number of trials that they cover. */
export function applyDecisions(directory: string, decisions: readonly Decision[]): Promise<number> {
  const byName = indexDecisions(decisions);
  return reviseRun(directory, (run, writer) => {
    refuseWrongDecisions(run, byName);
    let covered = 0;
    for (const [trial, [decision]] of decided(run, byName)) {
      const revised = withOpinion(trial, decision);
      if (fingerprint(revised) !== fingerprint(trial)) writer.revise(revised);
      covered += 1;
    }
    return covered;
  });
}

function keyOf(name: string, target = ''): string {
  return `${target}\n${name}`;
}

function indexDecisions(decisions: readonly Decision[]): Map<string, Checked> {
  const byName = new Map<string, Checked>();
  const problems: Problem[] = [];
  for (const decision of decisions) {
    const { trials, target, place } = decision;
    const typed = decision.answer.toLowerCase().replace(/[\s_-]/g, '');
    const answer = ANSWERS.find((known) => known.replace('-', '') === typed);
    const other = byName.get(keyOf(trials, target))?.answer ?? answer;
    if (!answer) problems.push({ ...place, message: notOneOf(decision.answer, ANSWERS) });
    else if (other !== answer) problems.push({ ...place, message: `${trials} is given as ${other} and as ${answer}` });
    else byName.set(keyOf(trials, target), { ...decision, answer });
  }
  if (problems.length > 0) throw new UsageError(problems);
  return byName;
}

/** Each trial that a decision names, with those decisions, the narrowest first. */
function* decided(
  run: StoredRun,
  byName: ReadonlyMap<string, Checked>,
): Generator<[TrialRecord & Placed, [Checked, ...Checked[]]]> {
  for (const trial of run.trials()) {
    const keys = namesOf(trial).flatMap((name) => [keyOf(name, trial.target), keyOf(name)]);
    const [first, ...others] = keys.flatMap((key) => byName.get(key) ?? []);
    if (first) yield [trial, [first, ...others]];
  }
}

function refuseWrongDecisions(run: StoredRun, byName: ReadonlyMap<string, Checked>): void {
  const unused = new Set(byName.values());
  const objections = new Map<Checked, string>();
  for (const [trial, decisions] of decided(run, byName)) {
    for (const decision of decisions) unused.delete(decision);
    const probe = run.probes.get(trial.probe_id);
    const objection = probe && objectionTo(decisions[0].answer, trial, probe);
    if (objection) objections.set(decisions[0], objection);
  }
  const targets = run.manifest.targets.map(({ name }) => name);
  for (const decision of unused) {
    const { trials, target } = decision;
    const isTarget = target === undefined || targets.includes(target);
    objections.set(decision, isTarget ? noSuchTrial(trials, run) : `the target ${notOneOf(target, targets)}`);
  }
  if (objections.size > 0) throw new UsageError([...objections].map(([{ place }, message]) => ({ ...place, message })));
}
