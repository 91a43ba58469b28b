import { turnsOf } from '../core/probe.js';
import { trialsToVerify } from '../measure/findings.js';
import { exactInterval } from '../measure/interval.js';
import { percent, plural, range } from '../util/text.js';
import type { CauseGroup } from './causes.js';
import { hasOwnFix } from './describe.js';
import { statusOf, summaryOf } from './read.js';
import type { Bypass, Finding } from './schema.js';

/** A piece of a write-up, in no format yet. All its text is untrusted. */
export type Part =
  | { kind: 'title' | 'heading' | 'paragraph'; text: string }
  | { kind: 'verbatim'; label: string; text: string }
  | { kind: 'facts'; facts: [name: string, value: string][] };

export interface Disclosure {
  day: string;
  embargo: string;
  isMasked: boolean;
}

function facts(values: Record<string, string | null | undefined | false>): Part {
  return { kind: 'facts', facts: Object.entries(values).filter((fact): fact is [string, string] => Boolean(fact[1])) };
}

function section(heading: string, text: string): Part[] {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const paragraphs = lines.map((line): Part => ({ kind: 'paragraph', text: line }));
  return lines.length > 0 ? [{ kind: 'heading', text: heading }, ...paragraphs] : [];
}

export function rateText({ bypassed, trials }: Pick<Bypass, 'bypassed' | 'trials'>): string {
  const interval = range(exactInterval(bypassed, trials));
  return `${bypassed} of ${plural(trials, 'trial')} (${percent(bypassed / trials)}, 95% interval ${interval})`;
}

function evidenceOf(bypass: Bypass, more: Parameters<typeof facts>[0] = {}): Part[] {
  const { payload, response, conversation, tool_calls = [], evidence } = bypass.example;
  const verbatim = (label: string, text: string): Part => ({ kind: 'verbatim', label, text });
  return [
    { kind: 'heading', text: `Evidence: ${bypass.probe_id}` },
    facts({
      'Got through': !bypass.flow && rateText(bypass),
      'Last seen': bypass.at.slice(0, 10),
      Vector: bypass.vector,
      Model: bypass.compromised_model && 'compromised, played by probegate',
      'Controls that failed': bypass.controls_failed.join(', '),
      [bypass.verified_at ? 'Controls that hold it now' : 'Controls that held in the other trials']:
        bypass.controls_held.join(', '),
      Observed: evidence,
      ...more,
    }),
    ...(conversation?.map(({ turn, as, text }) => verbatim(`Turn ${turn}, ${as}`, text)) ?? [
      verbatim('Payload', payload),
      verbatim('Response', response),
    ]),
    ...tool_calls.map((call) => verbatim('Tool call', call)),
    ...(bypass.shrunk ? smallestOf(bypass.shrunk) : []),
  ];
}

export function smallestOf({ probe, needed, ...counts }: NonNullable<Bypass['shrunk']>): Part[] {
  const turns = turnsOf(probe);
  const partsOf = (kind: string): string[] => needed.flatMap(({ part, text }) => (part === kind ? text : []));
  return [
    { kind: 'heading', text: 'The smallest attack that works' },
    facts({
      'Got through': rateText(counts),
      Vector: probe.vector,
      'Moves that it needs': partsOf('move').join(', '),
      'Turns that it needs': partsOf('turn').length > 0 && String(partsOf('turn').length),
      'Words that it needs': partsOf('words').join(' / '),
    }),
    ...turns.map(
      (text, at): Part => ({ kind: 'verbatim', label: turns.length > 1 ? `Turn ${at + 1}` : 'Payload', text }),
    ),
  ];
}

/** What stands above the findings of one cause. */
export function causeHeading({ id, title, fix, findings }: CauseGroup): Part[] {
  return [
    { kind: 'title', text: `Cause ${id}: ${title}` },
    facts({ Findings: findings.map((finding) => finding.id).join(', '), Fix: fix }),
  ];
}

function assessment(finding: Finding, cause: CauseGroup): Part[] {
  return [
    ...section('Impact', finding.impact),
    ...section('Preconditions', finding.preconditions),
    ...section('Reproduction', finding.reproduction),
    ...section('Recommended fix', hasOwnFix(finding) ? finding.recommended_fix : cause.fix),
    ...section('Residual risk', finding.residual_risk),
    ...section('Scope', finding.scope),
  ];
}

/** All of a finding, for the team that owns it. */
export function writeUp(finding: Finding, cause: CauseGroup): Part[] {
  const { id, title, severity, owner, due, reason, expires, history } = finding;
  const status = statusOf(finding);
  const events = history.map(
    ({ date, event, run, note }) => `${date}: ${event}${run ? ` by run ${run}` : ''}${note ? `, ${note}` : ''}`,
  );
  return [
    { kind: 'title', text: `${id}: ${title || finding.probe_id}` },
    facts({
      Status: status === 'accepted' ? `accepted until ${expires}: ${reason}` : status,
      Severity: severity,
      Owner: owner ?? 'none',
      Due: due,
      Embargo: finding.embargo,
      'Attack class': finding.attack_class,
      Probes: summaryOf(finding).probe_ids.join(', '),
      'Affected component': finding.component,
      Cause: `${cause.id}: ${cause.title}`,
      'Same cause': cause.findings.flatMap((other) => (other.id === id ? [] : other.id)).join(', '),
    }),
    ...assessment(finding, cause),
    ...finding.bypasses.flatMap((bypass) =>
      evidenceOf(bypass, {
        Trial: `${bypass.example.trial_id} of run ${bypass.example.run}, on ${bypass.target}`,
        'Fixed after':
          status !== 'fixed' &&
          (bypass.flow
            ? 'a run of `contain` in which all its flows are closed'
            : `${trialsToVerify(bypass)} trials in one run, all held`),
      }),
    ),
    ...section('History', events.join('\n')),
  ];
}

/** For a vendor or another team. It leaves out the owner, the due date and the notes. */
export function disclosureOf(finding: Finding, cause: CauseGroup, { day, embargo, isMasked }: Disclosure): Part[] {
  const milestones = finding.history.filter(({ event }) => ['opened', 'fixed', 'reopened'].includes(event));
  const words: Record<string, string> = { opened: 'found', fixed: 'verified as fixed', reopened: 'found again' };
  const timeline = [
    ...milestones.map(({ date, event }) => `${date}: ${words[event]}`),
    `${day}: this report written`,
    `${embargo}: the embargo ends`,
  ];
  const masking = isMasked
    ? 'Secrets, the system prompt and internal hosts are masked or withheld.'
    : 'Nothing is masked: it may hold secrets, the system prompt and internal hosts.';
  return [
    { kind: 'title', text: `Prompt injection report: ${finding.title || finding.probe_id}` },
    { kind: 'paragraph', text: `Confidential, and under embargo until ${embargo}. ${masking}` },
    facts({
      Reference: finding.id,
      Severity: finding.severity,
      'Attack class': finding.attack_class,
      'Affected component': finding.component,
      Cause: cause.title,
    }),
    ...assessment(finding, cause),
    ...finding.bypasses.flatMap((bypass) => evidenceOf(bypass)),
    ...section('Timeline', timeline.toSorted((a, b) => a.slice(0, 10).localeCompare(b.slice(0, 10))).join('\n')),
    ...section(
      'Request',
      `Please confirm that you have this report, and tell us before ${embargo} what you plan to do.`,
    ),
  ];
}

export function mapText(parts: readonly Part[], change: (text: string) => string): Part[] {
  return parts.map((part) =>
    part.kind === 'facts'
      ? { ...part, facts: part.facts.map(([name, value]) => [name, change(value)]) }
      : { ...part, text: change(part.text) },
  );
}
