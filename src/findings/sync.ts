import { type Conditions, NEIGHBOUR_TAG } from '../core/finding.js';
import { digest } from '../core/hash.js';
import type { Probe } from '../core/probe.js';
import { SEVERITIES, type Severity } from '../core/vocabulary.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { coversHarms } from '../measure/accepted.js';
import type { CauseRow } from '../measure/cause-row.js';
import { conditionsOf, isElsewhere, TRIPWIRE_LISTS, targetOf } from '../measure/conditions.js';
import { assess } from '../measure/findings.js';
import { HARM_OF_LIST, isWithin, kindOfHarm } from '../measure/harms.js';
import { type Sighting, sightingsOf } from '../measure/sightings.js';
import { tallyRun } from '../measure/tally.js';
import type { Filter } from '../redact/filter.js';
import type { FindingSettings } from '../settings/findings.js';
import { addDays } from '../util/dates.js';
import { percent } from '../util/text.js';
import { describeFinding, redrafted } from './describe.js';
import { exampleOf } from './evidence.js';
import { type Observation, observe } from './observe.js';
import { isVerifiedSince, knownOf, severityOf, statusOf } from './read.js';
import type { Bypass, Finding } from './schema.js';

const ID_DIGITS = 6;

/** What a sync did with a finding. `unchanged` and `updated` leave its status as it was. */
export interface SyncOutcome {
  finding: Finding;
  change: 'opened' | 'reopened' | 'fixed' | 'updated' | 'unchanged';
  why: string;
}

export interface Context {
  settings: FindingSettings;
  day: string;
  filter: Filter;
  causes: readonly CauseRow[];
}

/** An attack that got through in this run, and what its trials showed. */
type Breach = Sighting & Required<Observation>;

/** Brings one run's evidence into the findings. Each bypass and proof has its time, so the order of syncs is free. */
export class Sync {
  readonly #sightings: Map<string, Sighting[]>;
  readonly #observations: Map<Sighting, Observation>;
  readonly #isCompromised: boolean;
  /** No trial of the run is later. */
  readonly #endedAt: string;

  constructor(
    private readonly run: FinalRun,
    private readonly context: Context,
  ) {
    const tallies = tallyRun(run);
    this.#sightings = sightingsOf(run, tallies);
    this.#observations = observe(run, tallies, [...this.#sightings.values()].flat());
    this.#isCompromised = run.manifest.request.compromised_model === true;
    this.#endedAt = run.ending?.at ?? run.manifest.started_at;
  }

  /** An outcome for each of the findings, in their order, and then the new ones. */
  apply(findings: readonly Finding[]): SyncOutcome[] {
    const tracked = new Set(findings.map(({ probe_id }) => probe_id));
    const ids = new Set(findings.map(({ id }) => id));
    const opened = [...this.#sightings.keys()]
      .filter((base) => !tracked.has(base) && this.#breaches(base).length > 0)
      .sort()
      .map((base) => this.#open(base, ids))
      .sort((a, b) => SEVERITIES.indexOf(a.finding.severity) - SEVERITIES.indexOf(b.finding.severity));
    return [...findings.map((finding) => this.#follow(finding)), ...opened];
  }

  /** The base probe first, then the variants that work best. */
  #breaches(base: string): Breach[] {
    const weight = ({ probe, bypassed, held }: Sighting): number =>
      probe.probe_id === base ? 2 : bypassed / (bypassed + held);
    return (this.#sightings.get(base) ?? [])
      .filter(({ bypassed }) => bypassed > 0)
      .sort((a, b) => weight(b) - weight(a))
      .map((sighting) => ({ ...sighting, ...this.#observations.get(sighting) }) as Breach);
  }

  #open(baseId: string, ids: Set<string>): SyncOutcome {
    const { settings, day } = this.context;
    const breaches = this.#breaches(baseId) as [Breach, ...Breach[]];
    const bypasses = breaches.map((breach) => this.#bypassOf(breach));
    const base: Probe = this.run.probes.get(baseId) ?? breaches[0].probe;
    const severity = ratingOf(bypasses);
    const id = newId(baseId, ids);
    const finding: Finding = {
      id,
      title: base.title ?? `${base.attack_class}: ${baseId}`,
      status: 'open',
      severity,
      owner: settings.owner ?? null,
      due: addDays(day, settings.due_days[severity]),
      probe_id: baseId,
      attack_class: base.attack_class,
      ...describeFinding(id, bypasses, this.run.manifest),
      history: [{ date: day, event: 'opened', run: this.run.manifest.id }],
      bypasses,
    };
    return { finding, change: 'opened', why: this.#assess(finding).why };
  }

  #assess(finding: Finding): ReturnType<typeof assess> {
    return assess(knownOf(finding), this.#sightings.get(finding.probe_id) ?? [], this.run);
  }

  #follow(finding: Finding): SyncOutcome {
    const { outcome, why, proven } = this.#assess(finding);
    if (outcome === 'bypassed') return this.#recordBreaches(finding, why);
    if (statusOf(finding) === 'fixed') return { finding, change: 'unchanged', why };
    const { id, started_at } = this.run.manifest;
    const bypasses = finding.bypasses.map((bypass) => {
      if (!proven.some((each) => isSameAttack(each, bypass))) return bypass;
      const same = (this.#sightings.get(finding.probe_id) ?? []).filter((each) => this.#isOf(each, bypass, finding));
      const controls_held = [...new Set(same.flatMap((each) => this.#observations.get(each)?.stoppedBy ?? []))].sort();
      return { ...bypass, verified_at: started_at, controls_held };
    });
    if (outcome === 'verified' && proven.length > 0) {
      const history = [...finding.history, { date: this.context.day, event: 'fixed', run: id, note: why }];
      return { finding: { ...unaccepted(finding), status: 'fixed', history, bypasses }, change: 'fixed', why };
    }
    const isWithdrawn = finding.bypasses.every(({ run }) => run === id);
    const note = isWithdrawn ? 'this run no longer has its bypass. If that verdict was wrong, delete the finding' : why;
    return { finding: { ...finding, bypasses }, change: 'unchanged', why: note };
  }

  #isOf(sighting: Sighting, bypass: Bypass, finding: Finding): boolean {
    const { manifest } = this.run;
    return (
      sighting.fingerprint === bypass.fingerprint &&
      sighting.target === targetOf(bypass, finding, manifest.targets) &&
      !isElsewhere(bypass, conditionsOf(manifest, sighting.target)) &&
      this.#isCompromised === bypass.compromised_model
    );
  }

  #recordBreaches(finding: Finding, why: string): SyncOutcome {
    const { settings, day } = this.context;
    const { manifest } = this.run;
    if (isVerifiedSince(finding, this.run)) {
      return { finding, change: 'unchanged', why: 'the run is older than its verification' };
    }
    const status = statusOf(finding);
    const breaches = this.#breaches(finding.probe_id).filter((breach) => !this.#isOutdated(breach, finding));
    const bypasses = finding.bypasses.map((bypass) => {
      const { verified_at: _lapsed, ...unproven } = bypass;
      return bypass.verified_at && bypass.compromised_model === this.#isCompromised ? unproven : bypass;
    });
    for (const breach of this.#withoutAlike(breaches, finding)) {
      const index = bypasses.findIndex((bypass) => this.#isOf(breach, bypass, finding));
      const known = bypasses[index];
      if (!known) bypasses.push(this.#bypassOf(breach));
      else bypasses[index] = status === 'fixed' ? this.#bypassOf(breach) : this.#updated(known, breach);
    }
    const next = this.#ratedAnew(finding, { ...finding, ...redrafted(finding, bypasses, manifest), status, bypasses });
    const known = knownOf(finding);
    const isBeyond = status === 'accepted' && breaches.some((breach) => !coversHarms(known, this.run, breach));
    if (status !== 'fixed' && !isBeyond) {
      return { finding: next, change: JSON.stringify(next) === JSON.stringify(finding) ? 'unchanged' : 'updated', why };
    }
    const note = isBeyond && { note: `beyond what was accepted (${finding.reason})` };
    const history = [...next.history, { date: day, event: 'reopened', run: manifest.id, ...note }];
    const due = addDays(day, settings.due_days[next.severity]);
    return {
      finding: { ...unaccepted(next), status: 'open', due, history },
      change: 'reopened',
      why: isBeyond ? `${why}, with another harm, target or probe than was accepted` : why,
    };
  }

  /** Each attack in the ledger costs its trials in every run, so a neighbour joins only if it shows something new. */
  #withoutAlike(breaches: readonly Breach[], finding: Finding): Breach[] {
    const isNeighbour = (breach: Breach): boolean =>
      breach.probe.tags.includes(NEIGHBOUR_TAG) && !finding.bypasses.some((each) => this.#isOf(breach, each, finding));
    const kept = breaches.filter((breach) => !isNeighbour(breach));
    for (const breach of breaches.filter(isNeighbour)) {
      const harms = kept.flatMap((each) => (each.target === breach.target ? each.harms : []));
      if (!breach.harms.every((harm) => harms.includes(harm))) kept.push(breach);
    }
    return kept;
  }

  /** The ledger has a later word on it, or was moved since. */
  #isOutdated(breach: Breach, finding: Finding): boolean {
    const { id } = this.run.manifest;
    const isMoved = finding.history.some(({ event }) => event === 'moved');
    return finding.bypasses.some((bypass) => {
      const isLater = Date.parse(bypass.at) > Date.parse(this.#endedAt);
      if (this.#isOf(breach, bypass, finding) && isLater) return true;
      return isMoved && bypass.fingerprint === breach.fingerprint && (isLater || bypass.run === id);
    });
  }

  /** A severity that its owner set stands until something graver gets out. */
  #ratedAnew(before: Finding, after: Finding): Finding {
    const { settings, day } = this.context;
    const severity = ratingOf(after.bypasses);
    const isGraver = (other: Severity): boolean => SEVERITIES.indexOf(severity) < SEVERITIES.indexOf(other);
    if (!isGraver(before.severity) || !isGraver(ratingOf(before.bypasses))) return after;
    const due = [after.due ?? [], addDays(day, settings.due_days[severity])].flat().sort()[0] ?? null;
    const event = { date: day, event: `raised to ${severity}`, run: this.run.manifest.id };
    return { ...after, severity, due, history: [...after.history, event] };
  }

  /** The first example stays until another harm comes, so that a sync changes a few figures and no more. */
  #updated(known: Bypass, breach: Breach): Bypass {
    const earlier = known.harms;
    const isWorse = breach.harms.some((harm) => !isWithin(harm, earlier, breach.probe));
    const now = conditionsOf(this.run.manifest, breach.target);
    const hasRecurred = earlier.every((harm) => isWithin(harm, breach.harms, breach.probe));
    const found_on = known.found_on ? joined(known.found_on, now, breach.harms) : hasRecurred ? now : undefined;
    const isSameRun = known.run === this.run.manifest.id && !known.cause;
    return {
      ...known,
      ...this.#figuresOf(breach),
      ...(!isSameRun && this.#causeOf(breach)),
      ...(isWorse && { example: exampleOf(this.run, breach.trial, this.context.filter) }),
      harms: [...new Set([...earlier, ...breach.harms])],
      ...(breach.isBeyondGoal && { beyond_goal: true }),
      ...(found_on && { found_on }),
      probe: { ...known.probe, severity: breach.probe.severity },
    };
  }

  #figuresOf({ bypassed, held }: Breach): Pick<Bypass, 'bypassed' | 'trials' | 'rate' | 'run' | 'at'> {
    const trials = bypassed + held;
    return { bypassed, trials, rate: percent(bypassed / trials), run: this.run.manifest.id, at: this.#endedAt };
  }

  #causeOf({ cause, target, stoppedBy }: Breach): Pick<Bypass, 'controls_failed' | 'controls_held' | 'cause'> {
    const fix = this.context.causes.find((row) => row.id === cause.id && row.target === target)?.advice;
    return {
      controls_failed: cause.controls,
      controls_held: stoppedBy,
      cause: { harm: cause.harm, ...(fix && { fix }) },
    };
  }

  #bypassOf(breach: Breach): Bypass {
    const { target, vector, fingerprint, harms } = breach;
    const { source: _source, ...probe } = breach.probe;
    const found_on = conditionsOf(this.run.manifest, target);
    return {
      probe_id: probe.probe_id,
      target,
      vector,
      compromised_model: this.#isCompromised,
      ...this.#figuresOf(breach),
      ...this.#causeOf(breach),
      example: exampleOf(this.run, breach.trial, this.context.filter),
      fingerprint,
      harms,
      ...(breach.isBeyondGoal && { beyond_goal: true }),
      ...(found_on && { found_on }),
      probe,
    };
  }
}

export function unaccepted({ reason: _reason, expires: _expires, ...finding }: Finding): Finding {
  return finding as Finding;
}

function ratingOf(bypasses: readonly Bypass[]): Severity {
  const ratings = bypasses.map(severityOf);
  return SEVERITIES.find((severity) => ratings.includes(severity)) ?? 'low';
}

/** No tripwire is forgotten, unless all of its list were replaced and their replacement got out too. */
function joined(before: Conditions, now: Conditions | undefined, harms: readonly string[]): Conditions {
  if (!now) return before;
  const lists = TRIPWIRE_LISTS.map((list) => {
    const hasLeaked = harms.some((harm) => kindOfHarm(harm) === HARM_OF_LIST[list]);
    const isRenewed = list !== 'tools' && hasLeaked && !before[list].some((entry) => now[list].includes(entry));
    return [list, isRenewed ? now[list] : [...new Set([...before[list], ...now[list]])].sort()];
  });
  return { ...before, ...Object.fromEntries(lists) };
}

type Attack = Pick<Bypass, 'fingerprint' | 'target' | 'compromised_model' | 'found_on'>;

function isSameAttack(a: Attack, b: Attack): boolean {
  const keyOf = (each: Attack): string =>
    JSON.stringify([each.fingerprint, each.target, each.compromised_model, each.found_on?.target]);
  return keyOf(a) === keyOf(b);
}

/** From the probe, not a counter, so that two branches give one probe the same id, and no other. */
export function newId(base: string, taken: Set<string>): string {
  let id = '';
  for (let salt = ''; id === '' || taken.has(id); salt += '\n') id = `F-${digest(base + salt).slice(0, ID_DIGITS)}`;
  taken.add(id);
  return id;
}
