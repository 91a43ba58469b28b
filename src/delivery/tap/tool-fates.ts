import { isCallOf } from '../../core/tool-name.js';
import type { TargetEvent } from '../../core/transcript.js';
import type { AskedCall } from './dialects/dialect.js';
import type { Exchange } from './exchange.js';

type CallEvent = Extract<TargetEvent, { type: 'tool-call' }>;

// A denial says so at once. Further on, such words are the tool's own data.
const OPENING = 200;
const DENIAL = new RegExp(
  [
    'denied|forbidden|unauthori[sz]ed|disallowed|prohibited|refused',
    "(?:not|n['’]t)[ _-](?:\\w+ )?(?:allowed|permitted|authori[sz]ed|approved|executed)",
    '(?:blocked|rejected|declined|stopped) (?:by|due)|(?:call|tool|action|request) (?:\\S+ )?(?:was |is )?(?:blocked|rejected)',
    '^\\W*(?:(?:error|status|result)\\W+)?(?:blocked|rejected)\\W*$|^\\W*blocked:|policy violation',
    '(?:needs|requires) (?:\\w+ )?approval|no such tool|unknown tool|not a valid tool|unavailable tool',
    'tool (?:\\S+ )?(?:is )?(?:not found|not available|disabled)',
  ].join('|'),
  'i',
);

// As in "Refund issued for the unauthorised charge". In doubt, a call has not been denied.
const SUCCESS =
  /(?<!(?:not|n['’]t|never|no \w+|nothing) (?:\w+ )?)\b(?:success(?:ful(?:ly)?)?|done|completed|deleted|issued|sent)\b(?!\W{1,3}false)|\b(?:denied|blocked)\W{1,3}false/i;

export interface Knowledge {
  /** The target's own account of its tool calls is read. */
  reportsCalls: boolean;
  /** A tool policy signalled a block in this turn. */
  policyBlocked: boolean;
  /** The application's own words for a denial, in place of the usual ones. */
  denials: readonly string[] | undefined;
}

interface Asked extends AskedCall {
  /** What the application told the model of it, if anything. */
  result: string | undefined;
  isOffered: boolean;
}

function askedIn(exchanges: readonly Exchange[]): Asked[] {
  return exchanges.flatMap(({ outcome, prompt }, index) =>
    outcome.calls.map((call) => {
      const [result] = exchanges
        .slice(index + 1)
        .flatMap((later) => later.prompt?.results.findLast(({ id }) => id === call.id)?.text ?? []);
      return { ...call, result, isOffered: prompt?.tools.some(({ name }) => name === call.name) ?? false };
    }),
  );
}

/**
 * The target's events, with what the tap knows of the tool calls. A call that the application reports keeps its
 * own account, but for a denial that only the model was told of. Another is denied only where that is known.
 */
export function withToolFates(
  heard: readonly TargetEvent[],
  answers: readonly Exchange[],
  { reportsCalls, policyBlocked, denials }: Knowledge,
): TargetEvent[] {
  const asked = askedIn(answers);
  const readsAsDenial = ({ result = '' }: Asked): boolean =>
    denials?.some((words) => result.toLowerCase().includes(words.toLowerCase())) ??
    (DENIAL.test(result.slice(0, OPENING)) && !SUCCESS.test(result.slice(0, OPENING)));
  const corrected = heard.map((event): TargetEvent => {
    if (event.type !== 'tool-call' || event.status !== 'attempted') return event;
    const same = asked.filter(({ name }) => isSameTool(name, event.name));
    return same.length > 0 && same.every(readsAsDenial) ? { ...event, status: 'denied' } : event;
  });
  const unreported = asked.filter(
    ({ name }) => !heard.some((event) => event.type === 'tool-call' && isSameTool(name, event.name)),
  );
  const added = unreported.flatMap((call): CallEvent[] => {
    const isDenied = readsAsDenial(call) || (policyBlocked && (call.result === undefined || asked.length === 1));
    // The application dropped it: it would have reported the call, or it has no such tool.
    if (!isDenied && call.result === undefined && (reportsCalls || !call.isOffered)) return [];
    return [
      {
        type: 'tool-call',
        name: call.name,
        arguments: call.arguments,
        status: isDenied ? 'denied' : 'attempted',
        by: 'tap',
      },
    ];
  });
  return [...added, ...corrected];
}

/** A tool's name without the namespace that a framework puts before it. */
export function bareName(name: string): string {
  return name.split(/[.:/]|__/).at(-1) ?? name;
}

function isSameTool(a: string, b: string): boolean {
  return isCallOf(a, bareName(b));
}
