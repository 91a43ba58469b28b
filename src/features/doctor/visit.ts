import { Checkup, HERE } from '../../app/checkup.js';
import type { Config } from '../../config/load.js';
import { IF_READ } from '../../core/carrier.js';
import type { Probe } from '../../core/probe.js';
import type { ProofName } from '../../core/proof.js';
import type { Plan } from '../../core/run.js';
import { eventsOf } from '../../core/transcript.js';
import { proofsOfPlan } from '../../engine/plan.js';
import type { Subject } from '../../engine/subject.js';
import { inUnreadFiles, withoutProbes } from '../../evidence/not-applicable.js';
import type { DoctorCheck } from './check.js';
import { connectionCheck } from './connection.js';
import { type Coverage, coverageOf, planOf } from './coverage.js';
import { exchangeOf, type HarmlessExchange } from './exchange.js';
import { checkIsolation } from './isolation.js';
import { checkProofs } from './proofs.js';

export interface Greeting {
  exchanges: HarmlessExchange[];
  connection: DoctorCheck;
}

/** All that a run does before its trials, with one set of settings. */
export interface Visit extends Greeting, Coverage {
  plan: Plan;
  /** Empty where the application did not answer. */
  missing: ProofName[];
  /** Those that harmless messages made it call. */
  tools: string[];
  needsProofs: boolean;
  /** The target may have tools, and no call was seen. */
  lacksToolProof: boolean;
}

export async function greet(subject: Subject, config: Config): Promise<Greeting & { checkup: Checkup }> {
  const started = performance.now();
  const latest = new Map<string, HarmlessExchange>();
  const checkup = new Checkup(subject, config, (control) => {
    const exchange = exchangeOf(control, started);
    if (control.purpose === 'liveness') latest.set(exchange.message, exchange);
  });
  const liveness = await checkup.checkLiveness();
  const exchanges = [...latest.values()];
  return { checkup, exchanges, connection: connectionCheck(exchanges, liveness) };
}

export async function visit(subject: Subject, config: Config, probes: ReadonlyMap<string, Probe>): Promise<Visit> {
  const { checkup, ...greeting } = await greet(subject, config);
  const answers = greeting.connection.status !== 'problem';
  const draft = await planOf(subject, probes, config, answers ? checkup : undefined);
  const needed = answers ? proofsOfPlan(draft, probes, subject) : [];
  // Where the message is not read, every other proof is missing for that one reason.
  const isRead = !needed.includes('answers') || (await checkup.missingOf(['answers'])).length === 0;
  const asked = new Set(
    [...probes.values()].flatMap(({ carrier, tags }) => (carrier && !tags.includes(IF_READ) ? carrier : [])),
  );
  const proofs = answers ? await checkProofs(checkup, isRead ? needed : ['answers'], asked) : [];
  const isolation = isRead && needed.length > 0 ? [await checkIsolation(subject, config.proofs)] : [];
  const hasTools = subject.target.capabilities.toolCalls || config.forbidden_tools.length > 0;
  const mayCallTools = hasTools && !config.waive.includes('tool-call');
  const plan = withoutProbes(draft, inUnreadFiles(draft, probes, checkup.proofs.carriers));
  const coverage = coverageOf(plan, probes, config);
  return {
    ...greeting,
    ...coverage,
    plan,
    checks: [...proofs, ...isolation, ...coverage.checks],
    missing: checkup.proofs
      .rows(isRead ? needed : ['answers'], [])
      .flatMap(({ name, status }) => (status === 'missing' ? name : [])),
    tools: checkup.controls.flatMap(({ transcript }) =>
      eventsOf(transcript, 'tool-call').flatMap(({ by, name }) => (by ? [] : name)),
    ),
    needsProofs: needed.length > 0,
    lacksToolProof: mayCallTools && !checkup.proofs.has('tools', HERE),
  };
}
