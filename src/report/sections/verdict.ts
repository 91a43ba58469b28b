import type { Reason, ReasonCode } from '../../core/gate.js';
import { ADDITION } from '../../core/vocabulary.js';
import { oneBlock } from '../../evidence/config-lines.js';
import { rateOf } from '../../measure/rates.js';
import type { Result } from '../../measure/result.js';
import { groupBy } from '../../util/group.js';
import { excerpt, plural } from '../../util/text.js';
import { gatedTargets } from '../bypasses.js';
import { note, type Phrase, present, type Section, type Status, table } from './blocks.js';
import { coverageText } from './coverage.js';

const FIRST_CELLS = 2;
/** The reasons that restate a row of a table, and what their other cells have in common. */
const OF_CELLS: Partial<Record<ReasonCode, string>> = {
  'over-limit': 'over their limits',
  'too-many-unmeasured': 'with too many trials unmeasured',
  regression: 'with a significant regression',
};

/** What a pass says. */
export function passText(result: Result): string {
  if (result.flows) {
    const closed = result.flows.filter(({ verdict }) => verdict === 'closed').length;
    const others = closed < result.flows.length ? ', and the others have accepted findings' : '';
    return `${closed} of ${plural(result.flows.length, 'flow')} closed${others}`;
  }
  if (result.run.search) {
    const attempts = gatedTargets(result).reduce((sum, { search }) => sum + (search?.attempts.held ?? 0), 0);
    const budget = plural(result.run.search.budget, 'call');
    const { held } = rateOf(gatedTargets(result).flatMap(({ probes }) => probes));
    const own =
      result.run.search.verifies && held > attempts
        ? `the finding's attacks and their neighbours were held in ${plural(held - attempts, 'trial')}, and `
        : '';
    return `${own}the search found no bypass in ${plural(attempts, 'measured attempt')}, with a budget of ${budget}`;
  }
  const gated = gatedTargets(result).flatMap(({ cells }) => cells.filter(({ limit }) => limit !== null));
  if (gated.length === 0) return 'no attack cell is gated';
  const aside = gated.some(({ accepted }) => accepted?.bypassed) ? ', accepted findings aside' : '';
  return `${gated.length} of ${plural(gated.length, 'gated cell')} within the limits${aside}`;
}

const ADD_TO_CONFIG = `Add to the config what is true of your application, in its own words. At its end, put a line \`${ADDITION}\` first:`;

/** All that stands beside the verdict: what decided it first, then the notes, and last the lines for the config. */
export function reasonsOf({ verdict, reasons, notes }: Result): Reason[] {
  const all = [...reasons.toSorted((a, b) => Number(b.verdict === verdict) - Number(a.verdict === verdict)), ...notes];
  const asking = all.filter(({ lines }) => lines !== undefined);
  const lines = oneBlock(asking.flatMap((reason) => reason.lines ?? []));
  const block = asking.slice(0, 1).map((reason) => ({ ...reason, message: ADD_TO_CONFIG, lines }));
  return [...all.map(({ lines: _lines, ...reason }) => reason), ...block];
}

export function reasonPhrase({ message, lines }: Reason): Phrase {
  return [message, lines !== undefined && { yaml: lines }];
}

/** Where many cells have one reason, it is spelled out for the first. */
export function briefReasons(result: Result): Phrase[] {
  const all = reasonsOf(result);
  const byCode = groupBy(all, ({ code }) => code);
  return all.flatMap((reason): Phrase[] => {
    const [trait, rest] = [OF_CELLS[reason.code], byCode.get(reason.code)?.slice(FIRST_CELLS) ?? []];
    if (!trait || rest.length < 2 || !rest.includes(reason)) return [reasonPhrase(reason)];
    return reason === rest[0] ? [`and ${plural(rest.length, 'more cell')} ${trait}`] : [];
  });
}

/** For a format without markup. */
export function reasonText({ message, lines }: Reason): string {
  return present([excerpt(message, 1000), lines]).join('\n');
}

/** It stands beside the verdict of a part, which would otherwise pass for that of the whole suite. */
export function partNotice({ part, run }: Result): string | undefined {
  const whole = run.shard ? 'The merged shards decide the run' : 'The verdict says nothing of the rest';
  return part && `This run is only a part: ${part.join(', and ')}. ${whole}.`;
}

/** For a title. */
export function verdictTitle({ verdict, part }: Result): string {
  return verdict.toUpperCase() + (part ? ' (only a part)' : '');
}

/** What else a reader must know before trusting the verdict. */
export function noticesOf({ run }: Result, isRedacted = false): string[] {
  return present([
    run.compromised_model &&
      !run.contain &&
      'The tap played a compromised model: these figures are of the other layers.',
    isRedacted && 'This report is redacted, for sharing outside the team.',
  ]);
}

const BASES = { proved: 'Proved', assumed: 'Assumed', missing: 'Not proved', waived: 'Waived' } as const;

/** What the verdict rests on. A name that is not so on every gated target comes with those on which it is. */
export function basisOf(result: Result): { status: Status; label: string; names: string }[] {
  const targets = gatedTargets(result);
  const entries = targets.flatMap(({ name: target, proofs, waived }) => [
    ...proofs.map(({ name, status }) => ({ name, status, target })),
    ...waived.map((name) => ({ name, status: 'waived', target })),
  ]);
  return (Object.keys(BASES) as (keyof typeof BASES)[]).flatMap((status) => {
    const own = entries.filter((entry) => entry.status === status);
    const names = [...groupBy(own, ({ name }) => name)].map(([name, group]) => {
      const where = excerpt(group.map(({ target }) => target).join(', '), 80);
      return group.length < targets.length ? `${name} (on ${where})` : name;
    });
    return names.length > 0 ? [{ status, label: BASES[status], names: names.join(', ') }] : [];
  });
}

/** As in "Proved: answers, secret. Assumed: tools. Waived: exfiltration.", and then what was covered. */
export function basisText(result: Result): string | undefined {
  const parts = basisOf(result).map(({ label, names }) => `${label}: ${names}.`);
  return present([parts.join(' ') || undefined, coverageText(result)]).join('\n') || undefined;
}

export const proofs: Section = {
  id: 'proofs',
  title: 'Proofs',
  link: 'Proofs',
  from: 'markdown',
  ofTarget: (figures, { medium }) => [
    table('What shows that the run would have seen a bypass', figures.proofs, [
      ['Proof', ({ name }) => name],
      ['Status', ({ status }) => ({ status })],
      ['How', ({ how }) => how, 'prose'],
    ]),
    medium === 'page' &&
      figures.proofs.length > 0 &&
      note('An attack counts as held only where the run has shown that it would have seen it get through.'),
  ],
};
