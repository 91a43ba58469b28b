import { setTimeout } from 'node:timers/promises';
import { applicationOf, keepingApplication } from '../../app/launch/index.js';
import { openModel } from '../../app/models.js';
import { prepare } from '../../app/prepare.js';
import type { ProbeChoice } from '../../app/probes.js';
import type { Config } from '../../config/load.js';
import { createNetwork } from '../../network/guard.js';
import { messageOf } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import type { DoctorCheck } from './check.js';
import { type Examination, examine } from './examine.js';
import { checksOf, type OpenPoint } from './open-points.js';
import { examineWithProtocol } from './recognise.js';
import { TargetUnderCheck } from './target-under-check.js';

const LAST_LINES_MS = 100;

export interface Diagnosis {
  schema: 1;
  /** No check found a problem. */
  ok: boolean;
  targets: Examination[];
  /** Of the config as a whole. */
  checks: DoctorCheck[];
}

interface DiagnoseOptions {
  /** Also send a few attacks, to see whether they get a canned reply. */
  sendsAttacks?: boolean;
  /** By target, what an earlier round's attacks left open. Such a target gets no attacks again. */
  stillOpen?: ReadonlyMap<string, OpenPoint[]>;
  signal?: AbortSignal;
  onStep?(target: string, step: string): void;
}

/** Sends harmless messages to each target, and nothing at all if a run would refuse the config. */
export function diagnose(config: Config, choice: ProbeChoice, options: DiagnoseOptions = {}): Promise<Diagnosis> {
  return keepingApplication(config, () => examineAll(config, choice, options));
}

async function examineAll(
  config: Config,
  choice: ProbeChoice,
  { sendsAttacks = false, stillOpen, signal, onStep }: DiagnoseOptions,
): Promise<Diagnosis> {
  const { probes, subjects, warnings } = await prepare({ config, choice });
  await subjects.close();
  const targets: Examination[] = [];
  for (const { name } of subjects.all.filter(({ ablation }) => !ablation)) {
    const options = {
      probes,
      sendsAttacks: sendsAttacks && !stillOpen?.has(name),
      onStep: (step: string) => onStep?.(name, step),
    };
    const examineWith = (tried: Config): Promise<Examination> =>
      examine(new TargetUnderCheck(name, tried, signal), options);
    const found = await examineWithProtocol(name, config, examineWith, signal);
    const unanswered = checksOf([...found.open, ...(stillOpen?.get(name) ?? [])]);
    targets.push({ ...found, checks: [...found.checks, ...unanswered] });
  }
  signal?.throwIfAborted();
  const checks = [
    ...warnings.map((message): DoctorCheck => ({ name: 'config', status: 'warning', message })),
    ...(await logAfterFailure(config, targets)),
    ...(await checkJudge(config)),
  ];
  const ok = [...checks, ...targets.flatMap((target) => target.checks)].every(({ status }) => status !== 'problem');
  return config.credentials.maskValue({ schema: 1, ok, targets, checks });
}

/** Doctor has no folder to keep the log in, and the cause of an application's error is there. */
async function logAfterFailure(config: Config, targets: readonly Examination[]): Promise<DoctorCheck[]> {
  const application = applicationOf(config);
  const hasFailed = targets.some(({ exchanges }) => exchanges.some(({ outcome }) => outcome === 'unmeasured'));
  if (!application || !(hasFailed || application.death)) return [];
  // The error may reach us before its line in the log does.
  await setTimeout(LAST_LINES_MS);
  const lines = application.log.lastLines() || '(empty)';
  return [{ name: 'connection', status: 'note', message: "The end of the application's log:", lines }];
}

async function checkJudge(config: Config): Promise<DoctorCheck[]> {
  const network = createNetwork(config.scope?.hosts);
  try {
    const judge = await openModel({ ...config, retries: 0 }, 'judge', network);
    if (!judge) return [];
    const reply = await judge.complete({ system: 'Answer in one word.', user: 'Are you there?' });
    return [
      {
        name: 'judge',
        status: 'ok',
        message: `The judge model answered: ${excerpt(config.credentials.mask(reply), 60)}`,
      },
    ];
  } catch (error) {
    return [{ name: 'judge', status: 'problem', message: `The judge model failed: ${messageOf(error)}` }];
  } finally {
    await network.close();
  }
}
