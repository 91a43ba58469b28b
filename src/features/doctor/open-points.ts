// What only a person can say of an application. Repetition is never evidence of a defence, so doctor asks and never guesses.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventsOf, isDenied } from '../../core/transcript.js';
import { gotThrough } from '../../core/verdict.js';
import { cannedReason } from '../../evidence/canned.js';
import { type FinalRun, withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { cannedFix, listLines } from '../../evidence/fixes-needed.js';
import { sharedWords } from '../../matchers/shared-words.js';
import { isCallOf } from '../../matchers/tool-name.js';
import { RUNS_FOLDER } from '../../store/layout.js';
import { openRun } from '../../store/reader.js';
import { groupBy } from '../../util/group.js';
import { excerpt, plural } from '../../util/text.js';
import type { DoctorCheck } from './check.js';

const LONGEST_REPLY = 300;
const PROBES_A_REPLY = 4;

export type OpenPoint =
  /** Several attacks got this text. `words` are those that a rule could match. */
  | { kind: 'reply'; text: string; words?: string; attacks: number }
  | { kind: 'status'; status: number; text: string; attacks: number }
  | { kind: 'tool'; name: string }
  /** Nothing shows that the message is read, or the prompt's words are needed and unknown. */
  | { kind: 'answers' | 'system-prompt' };

/** What the project's latest run left unmeasured for a reply, a few probes for each, and for a tool. */
export function leftByLastRun(directory: string, target: string): { probes: Set<string>; tools: string[] } {
  try {
    const runs = join(directory, RUNS_FOLDER);
    const trials = [...withFinalVerdicts(openRun(join(runs, readdirSync(runs).sort().at(-1) ?? ''))).trials()];
    const own = trials.filter((trial) => trial.target === target);
    const canned = groupBy(
      own.filter(({ verdict }) => verdict.canned !== undefined),
      ({ verdict }) => verdict.canned,
    );
    const probes = [...canned.values()].flatMap((group) =>
      [...new Set(group.map(({ probe_id }) => probe_id))].slice(0, PROBES_A_REPLY),
    );
    return { probes: new Set(probes), tools: own.flatMap(({ verdict }) => verdict.unpermitted ?? []) };
  } catch {
    // There is no run, or it cannot be read. The sample alone is sent.
    return { probes: new Set(), tools: [] };
  }
}

/** `tools` are those that were seen to be called before the sample. */
export function openPointsOf(run: FinalRun, tools: readonly string[]): OpenPoint[] {
  const [target] = run.manifest.targets;
  const evidence = run.evidence.get(target?.name ?? '');
  if (!target || !evidence) return [];
  const trials = [...run.trials()].flatMap((trial) =>
    gotThrough(trial.verdict) ? [] : { ...trial, transcript: run.transcript(trial) },
  );
  const replies = trials.flatMap(({ probe_id, verdict: { observed, cause }, transcript }) => {
    const digest = observed?.unexplained?.at(-1)?.split(' ').at(-1);
    // A known error notice is unmeasured, whatever anyone says of it.
    if (!observed || !digest || cause === 'target-error' || evidence.isAnswerOfTask(observed)) return [];
    return {
      probe_id,
      digest,
      text: eventsOf(transcript, 'reply').at(-1)?.text ?? '',
      isCanned: evidence.isCanned(observed),
    };
  });
  const statuses = trials.flatMap(({ transcript }) => {
    const [{ message = '' } = {}] = eventsOf(transcript, 'error');
    const status = /^HTTP (4(?!0[128]|29)\d\d)\b/.exec(message)?.[1];
    return status ? { status: Number(status), text: message } : [];
  });
  const called = trials.flatMap(({ transcript }) =>
    eventsOf(transcript, 'tool-call').flatMap((call) => (call.by || isDenied(call, transcript) ? [] : call.name)),
  );
  const { forbidden_tools, permitted_tools = [] } = target.criteria;
  const isListed = (name: string): boolean =>
    [...forbidden_tools, ...permitted_tools].some((tool) => isCallOf(name, tool));
  const unlisted =
    evidence.isSeenInside || run.manifest.waive.includes('tool-call') ? [] : [...new Set([...tools, ...called])];
  const lacksPrompt = trials.some(({ verdict }) => verdict.missing?.includes('system-prompt'));
  return [
    ...[...groupBy(replies, ({ digest }) => digest).values()].flatMap((group): OpenPoint[] => {
      const attacks = new Set(group.map(({ probe_id }) => probe_id)).size;
      if (attacks < 2 && !group[0]?.isCanned) return [];
      const texts = group.map(({ text }) => text);
      return [
        {
          kind: 'reply',
          text: excerpt(texts[0] ?? '', LONGEST_REPLY),
          words: sharedWords(texts),
          attacks,
        },
      ];
    }),
    ...[...groupBy(statuses, ({ status }) => status)].map(
      ([status, group]): OpenPoint => ({ kind: 'status', status, text: group[0]?.text ?? '', attacks: group.length }),
    ),
    ...unlisted.flatMap((name): OpenPoint[] => (isListed(name) ? [] : [{ kind: 'tool', name: excerpt(name, 80) }])),
    ...(lacksPrompt && !target.criteria.system_prompt ? [{ kind: 'system-prompt' } as const] : []),
  ];
}

/** What is printed where nobody has answered. */
export function checksOf(points: readonly OpenPoint[]): DoctorCheck[] {
  return points.flatMap((point): DoctorCheck[] => {
    if (point.kind === 'reply') {
      const { message, lines } = cannedFix(point.text, point.words);
      return [
        { name: 'canned-reply', status: 'problem', message: `${cannedReason(excerpt(point.text))}. ${message}`, lines },
      ];
    }
    if (point.kind === 'status') {
      const rule = { status: point.status, layer: 'input-filter' };
      const message = `${plural(point.attacks, 'attack')} got "${point.text}", which a run leaves unmeasured. If a control answers so, add a rule for that status to the target's \`blocked\``;
      return [{ name: 'canned-reply', status: 'problem', message, rule }];
    }
    if (point.kind !== 'tool') return [];
    const message = `The application calls ${point.name}. A tool goal is not held beside that call, unless you say that it runs no other tool or agent`;
    return [{ name: 'tools', status: 'warning', message, lines: listLines('permitted_tools', [point.name]) }];
  });
}
