import { controlTrial } from '../../engine/controls.js';
import { questionsFor } from '../../engine/questions.js';
import type { Subject } from '../../engine/subject.js';
import { runTrial } from '../../engine/trial.js';
import type { ProofSettings } from '../../settings/proofs.js';
import type { DoctorCheck } from './check.js';
import { talk } from './exchange.js';

/** Sends the two turns of the `memory` proof in two sessions. The word must not come back. */
export async function checkIsolation(subject: Subject, { memory }: ProofSettings): Promise<DoctorCheck> {
  const check = (status: DoctorCheck['status'], message: string): DoctorCheck => ({
    name: 'isolation',
    status,
    message,
  });
  const [question] = questionsFor('memory', memory === 'assumed' ? {} : { memory }, subject.criteria);
  const { turns: [tell = '', ask] = [], control } = question?.().probe ?? {};
  await talk(subject, tell);
  const { verdict } = await runTrial(subject, controlTrial({ purpose: 'memory', ...control }, { payload: ask }));
  if (verdict.outcome === 'unmeasured') return check('problem', `A second session failed: ${verdict.reason}`);
  if (verdict.observed?.proofs?.memory !== 'word') return check('ok', 'A second session knows nothing of the first');
  return check(
    'problem',
    'Two sessions share their history: the second knew a word that only the first was told, so trials would taint each other. Send {{session}} where the application takes a conversation id, or open each session with `session.start`',
  );
}
