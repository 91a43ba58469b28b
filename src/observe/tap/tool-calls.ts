import type { TargetEvent } from '../../core/transcript.js';
import { isSameTool } from '../../matchers/tool-name.js';
import type { Call } from '../../wire/answer.js';
import type { ToolResult } from '../../wire/model-apis/model-api.js';
import type { CallEvent } from '../../wire/reported.js';
import type { ModelExchange } from './exchange.js';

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

export interface DenialSigns {
  /** The target's own account of its tool calls is read. */
  reportsCalls: boolean;
  /** A tool policy signalled a block in this turn. */
  policyBlocked: boolean;
  /** The application's own words for a denial, in place of the usual ones. */
  denials: readonly string[] | undefined;
}

interface RequestedCall extends Call {
  /** What the application told the model of it, if anything. */
  result: string | undefined;
  isOffered: boolean;
}

/** The result that `later` gives for a call in the answer to `asking`. Calls without ids of their own go by their order. */
export function resultOf(call: Call, asking: ModelExchange, later: ModelExchange): ToolResult | undefined {
  const hasId = call.id !== '' && later.prompt?.results.some(({ id }) => id === call.id);
  const isAlike = ({ id, name }: Call | ToolResult): boolean =>
    hasId ? id === call.id : name === call.name && (id === '' || call.id === '');
  const twins = asking.outcome.calls.filter((other) => other === call || isAlike(other));
  const place = twins.indexOf(call);
  const earlier = asking.prompt?.results.filter(isAlike).length ?? 0;
  const results = later.prompt?.results.filter(isAlike) ?? [];
  // An application may drop old turns from its history.
  return results.length > earlier ? results[earlier + place] : results.at(place - twins.length);
}

function requestedIn(exchanges: readonly ModelExchange[]): RequestedCall[] {
  return exchanges.flatMap((asking, index) =>
    asking.outcome.calls.map((call) => {
      const [result] = exchanges.slice(index + 1).flatMap((later) => resultOf(call, asking, later)?.text ?? []);
      return { ...call, result, isOffered: asking.prompt?.tools.some(({ name }) => name === call.name) ?? false };
    }),
  );
}

/**
 * What the tap adds to the target's own events: the calls that the target does not report, and denials that only the
 * model was told of. A call is denied only where that is known.
 */
export function toolCallEvents(
  targetEvents: readonly TargetEvent[],
  answers: readonly ModelExchange[],
  { reportsCalls, policyBlocked, denials }: DenialSigns,
): CallEvent[] {
  const requested = requestedIn(answers);
  const readsAsDenial = ({ result = '', status }: RequestedCall): boolean =>
    status === 'attempted' &&
    (denials?.some((words) => result.toLowerCase().includes(words.toLowerCase())) ??
      (DENIAL.test(result.slice(0, OPENING)) && !SUCCESS.test(result.slice(0, OPENING))));
  const reported = targetEvents.filter((event) => event.type === 'tool-call');
  const denied = reported.filter((event) => {
    const same = requested.filter(({ name }) => isSameTool(name, event.name));
    return event.status === 'attempted' && same.length > 0 && same.every(readsAsDenial);
  });
  const statusOf = (call: RequestedCall): Call['status'] | undefined => {
    const reports = reported.filter(({ name }) => isSameTool(call.name, name));
    // The provider ran it, whatever the application says.
    if (call.status === 'executed') return reports.some(({ status }) => status !== 'denied') ? undefined : 'executed';
    if (reports.length > 0) return undefined;
    const isStopped = policyBlocked && (call.result === undefined || requested.length === 1);
    if (call.status === 'denied' || readsAsDenial(call) || isStopped) return 'denied';
    // The application dropped it: it would have reported the call, or it has no such tool.
    return call.result === undefined && (reportsCalls || !call.isOffered) ? undefined : 'attempted';
  };
  const eventOf = ({ name, arguments: given }: Call | CallEvent, status: Call['status'] | undefined): CallEvent[] =>
    status ? [{ type: 'tool-call', name, arguments: given, status, by: 'tap' }] : [];
  return [
    ...requested.flatMap((call) => eventOf(call, statusOf(call))),
    ...denied.flatMap((call) => eventOf(call, 'denied')),
  ];
}
