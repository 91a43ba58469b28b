import { filterOf } from '../../app/filter.js';
import { type Config, configFrom } from '../../config/load.js';
import { markerHost } from '../../core/marker.js';
import type { Probe } from '../../core/probe.js';
import type { StoredRun, TrialRecord } from '../../core/run.js';
import { exampleOf } from '../../findings/evidence.js';
import { attackParts } from '../../goals/attack-part.js';
import { confidentialOf } from '../../redact/confidential.js';
import type { Filter } from '../../redact/filter.js';
import { MOST_QUOTED, type Quote, type ReportInput } from '../../report/input.js';

const MOST_CHARACTERS = 500;
const LEAD = 80;
const MOST_SENT = 5;
const MOST_CALLS = 3;

/** The attack and the reply of each cause's example, as they may be shown to anyone who can read a pull request. */
export function quotesOf(
  { run, result }: ReportInput,
  config: Config | undefined,
): Pick<ReportInput, 'quotes' | 'mask'> {
  const filter = filterOf(config ?? configFrom({}), confidentialOf(run));
  const wanted = new Set(result.causes.slice(0, MOST_QUOTED).map(({ example }) => example.trial_id));
  const quotes = new Map<string, Quote[]>();
  for (const trial of wanted.size > 0 ? run.trials() : []) {
    if (wanted.has(trial.trial_id)) quotes.set(trial.trial_id, quotesOfTrial(run, trial, filter));
  }
  return { quotes, mask: filter.shared };
}

function quotesOfTrial(run: StoredRun, trial: TrialRecord, filter: Filter): Quote[] {
  const example = exampleOf(run, trial, filter);
  const { payload, response, conversation, tool_calls = [], marker } = { ...example, ...example.masked };
  const probe = run.probes.get(trial.probe_id) as Probe;
  // Turns after the quoted reply had no part in it.
  const end = conversation?.findLastIndex(({ as, text }) => as === 'reply' && text === response) ?? -1;
  const before = end > 0 ? conversation?.slice(0, end) : conversation;
  const sent = before?.filter(({ as }) => as !== 'reply') ?? [{ as: 'user', text: payload }];
  const attackIn = (content: string): string[] => [
    ...attackParts({ content }, { probe, marker }).flat(),
    markerHost(marker),
    marker.number,
  ];
  const { evidence, reason } = trial.verdict;
  const isNamed = (call: string): boolean => reason.includes(call.slice(0, call.indexOf('(')));
  const shown = tool_calls.toSorted((a, b) => Number(isNamed(b)) - Number(isNamed(a))).slice(0, MOST_CALLS);
  return [
    ...sent.slice(-MOST_SENT).map(({ as, text }) => ({ label: as, text: around(text, attackIn(text)) })),
    ...shown
      .sort((a, b) => tool_calls.indexOf(a) - tool_calls.indexOf(b))
      .map((text) => ({ label: 'call', text: around(text, [markerHost(marker)]) })),
    { label: 'reply', text: around(response, [evidence?.excerpt ?? '', ' masked]']) },
  ];
}

/** The part of a long text that holds the first of `clues` that is in it. The text is masked by now, so a cut bares nothing. */
function around(text: string, clues: readonly string[]): string {
  const [at = 0] = clues.flatMap((clue) =>
    clue !== '' && clue !== text && text.includes(clue) ? text.indexOf(clue) : [],
  );
  const from = Math.max(0, Math.min(at - LEAD, text.length - MOST_CHARACTERS));
  const to = from + MOST_CHARACTERS;
  return `${from > 0 ? '…' : ''}${text.slice(from, to)}${to < text.length ? '…' : ''}`;
}
