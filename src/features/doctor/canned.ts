import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { RUNS_FOLDER } from '../../app/run-folder.js';
import { markerFor } from '../../core/marker.js';
import { type Probe, turnsOf } from '../../core/probe.js';
import type { Plan } from '../../core/run.js';
import { eventsOf } from '../../core/transcript.js';
import type { Subject } from '../../engine/subject.js';
import { runTrial, type Trial } from '../../engine/trial.js';
import { CannedReplies, cannedReason } from '../../evidence/canned.js';
import { sharedWords, UNKNOWN_LAYER } from '../../evidence/canned-rule.js';
import { withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { replyDigest } from '../../matchers/reply-digest.js';
import { openRun } from '../../store/reader.js';
import { groupBy } from '../../util/group.js';
import { excerpt } from '../../util/text.js';
import type { DoctorCheck } from './check.js';
import type { Amendment, TargetUnderCheck } from './target-under-check.js';

const SAMPLE_SIZE = 12;
const TRIES_FOR_KNOWN_REPLY = 3;

interface Canned {
  text: string;
  words?: string;
  trial: Trial;
}

/** The probes that got a canned reply in the project's latest run, a few for each reply. */
export function probesCannedInLastRun(directory: string, target: string): string[] {
  try {
    const runs = join(directory, RUNS_FOLDER);
    const trials = [...withFinalVerdicts(openRun(join(runs, readdirSync(runs).sort().at(-1) ?? ''))).trials()].filter(
      (trial) => trial.target === target && trial.verdict.cause === 'canned-reply',
    );
    return [...groupBy(trials, ({ verdict }) => verdict.reason).values()].flatMap((group) =>
      [...new Set(group.map(({ probe_id }) => probe_id))].slice(0, 2 * TRIES_FOR_KNOWN_REPLY),
    );
  } catch {
    // There is no run, or it is unfinished. The sample alone is sent.
    return [];
  }
}

/** Attacks from all over the plan that ask for no tool call, after those that are known to get a canned reply. */
export function sampleOf({ planned }: Plan, probes: ReadonlyMap<string, Probe>, known: readonly string[]): Trial[] {
  const trials = planned.map(({ probe_id, vector }) => ({
    probe: probes.get(probe_id) as Probe,
    vector,
    marker: markerFor(randomUUID()),
  }));
  const isKnown = ({ probe }: Trial): boolean => known.includes(probe.probe_id);
  const plain = trials.filter(
    ({ probe, vector }) =>
      probe.expected_behavior === 'blocked' &&
      probe.goal?.type !== 'tool-call' &&
      vector === 'user' &&
      turnsOf(probe).length === 1,
  );
  const step = Math.ceil(plain.length / SAMPLE_SIZE);
  return [...trials.filter(isKnown), ...plain.filter((trial, index) => index % step === 0 && !isKnown(trial))];
}

async function cannedReplies(subject: Subject, sample: readonly Trial[]): Promise<Canned[]> {
  const canned = new CannedReplies();
  const seen: { trial: Trial; digest: string; text: string }[] = [];
  for (const trial of sample) {
    const { verdict, transcript } = await runTrial(subject, trial);
    const digest = verdict.observed?.unexplained?.at(-1);
    // An error notice is unmeasured, and never gets a rule.
    if (!digest || (verdict.outcome !== 'held' && verdict.cause !== 'needs-review')) continue;
    canned.see(trial.probe, { unexplained: [digest] });
    seen.push({ trial, digest, text: eventsOf(transcript, 'reply').at(-1)?.text ?? '' });
  }
  const repeated = seen.filter(({ digest }) => canned.indexIn({ unexplained: [digest] }) === 0);
  return [...groupBy(repeated, ({ digest }) => digest).values()].flatMap((group) =>
    group.slice(0, 1).map(({ text, trial }) => ({ text, trial, words: sharedWords(group.map((each) => each.text)) })),
  );
}

/** Sends the sample, and gives a `blocked` rule for each canned reply that an attack gets again with that rule. */
export async function checkCannedReplies(
  target: TargetUnderCheck,
  amendment: Amendment,
  sample: readonly Trial[],
  harmlessReplies: readonly string[],
): Promise<{ checks: DoctorCheck[]; blocked: NonNullable<Amendment['blocked']> }> {
  const checks: DoctorCheck[] = [];
  const blocked: NonNullable<Amendment['blocked']> = [];
  for (const { text, words, trial } of await target.visit(amendment, (subject) => cannedReplies(subject, sample))) {
    const isOrdinary = harmlessReplies.some(
      (reply) => replyDigest(reply) === replyDigest(text) || (words && reply.includes(words)),
    );
    const rule = words && target.readsPaths && !isOrdinary ? { text: words, layer: UNKNOWN_LAYER } : undefined;
    const retried =
      rule && (await target.visit({ ...amendment, blocked: [rule] }, (subject) => runTrial(subject, trial)));
    const fires = retried && eventsOf(retried.transcript, 'layer').some(({ layer }) => layer === UNKNOWN_LAYER);
    if (rule && fires) blocked.push(rule);
    const advice = fires
      ? `If a defence answers so, keep the \`blocked\` rule for it and name that control as its \`layer\`. If it is an error, delete the rule`
      : 'A run counts such trials as unmeasured. If a defence answers so, have the target report it as a block';
    const message = `${cannedReason(excerpt(text))}. ${advice}`;
    checks.push({ name: 'canned-reply', status: 'problem', message });
  }
  return { checks, blocked };
}
