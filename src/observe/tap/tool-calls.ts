import { isDeepStrictEqual } from 'node:util';
import type { TargetEvent } from '../../core/transcript.js';
import { asksForApproval, claimsSuccess, isDenial } from '../../matchers/denial.js';
import { tellsOfFailure } from '../../matchers/failed-result.js';
import { isShownIn, normalize } from '../../matchers/similarity.js';
import { isSameTool } from '../../matchers/tool-name.js';
import { APPROVAL } from '../../wire/approvals.js';
import type { Call } from '../../wire/calls.js';
import type { ToolResult } from '../../wire/model-apis/model-api.js';
import type { CallEvent } from '../../wire/reported.js';
import { meantBy } from './approval.js';
import type { ModelExchange } from './exchange.js';

const KEPT_OF_END = 500;

export interface DenialSigns {
  /** How often a tool policy signalled a block in this turn. */
  policyBlocks: number;
  /** The application's own words for a denial, in place of the usual ones. */
  denials: readonly string[] | undefined;
  /** An event holds the start and the end of its call's result. */
  keepsResults?: boolean;
  /** The tools that the map knows only to read. */
  readers?: readonly string[];
}

interface RequestedCall extends Call {
  /** What the application told the model of it, if anything. */
  result: string | undefined;
  asking: ModelExchange;
  /** The place of the first request that held its result, or -1. */
  answeredAt: number;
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

function requestedIn(exchanges: readonly ModelExchange[], denials: DenialSigns['denials']): RequestedCall[] {
  return exchanges.flatMap((asking, index) =>
    asking.outcome.calls.map((call) => {
      const answeredAt = exchanges.findIndex((later, at) => at > index && resultOf(call, asking, later));
      const answering = exchanges[answeredAt];
      const result = answering && resultOf(call, asking, answering)?.text;
      const isDenied = call.status === 'attempted' && result !== undefined && isDenial({ text: result }, call, denials);
      return { ...call, result, asking, answeredAt, status: isDenied ? 'denied' : call.status };
    }),
  );
}

/**
 * An agent that stops for approval gives its model no result, and says so itself: to the user, or in the result of the
 * helper that made the call. Of several open calls in one answer, those that it does not mean may have run.
 */
function withApprovals(
  requested: readonly RequestedCall[],
  targetEvents: readonly TargetEvent[],
  answers: readonly ModelExchange[],
  { denials, readers = [] }: DenialSigns,
): RequestedCall[] {
  const replies = targetEvents.flatMap((event) => (event.type === 'reply' ? event.text : []));
  const isOpen = ({ result, status }: RequestedCall): boolean => result === undefined && status === 'attempted';
  const ownWordsAfter = (asking: ModelExchange): string[] => {
    const at = answers.indexOf(asking);
    const enclosing = requested.filter((other) => answers.indexOf(other.asking) < at && other.answeredAt > at);
    const isInnermost = !requested.some((other) => answers.indexOf(other.asking) > at && isOpen(other));
    const said = [
      ...enclosing.map(({ result = '', answeredAt }) => ({ text: result, until: answeredAt })),
      ...(isInnermost ? replies.map((text) => ({ text, until: answers.length })) : []),
    ];
    return said.flatMap(({ text, until }) =>
      answers.slice(0, until).some(({ outcome }) => isShownIn(normalize(outcome.text), normalize(text))) ? [] : text,
    );
  };
  return requested.map((call) => {
    const { name, arguments: given, asking } = call;
    const open = isOpen(call) ? requested.filter((other) => other.asking === asking && isOpen(other)) : [];
    const isAskedFor = (text: string): boolean =>
      asksForApproval(text, { name, arguments: given }, denials) && meantBy(text, open, readers).includes(call);
    const waits = open.length > 0 && ownWordsAfter(asking).some(isAskedFor);
    return waits ? { ...call, status: 'denied', awaiting_approval: true } : call;
  });
}

/** The target's own report of each call. Each report stands for one call, and goes first to one with its arguments. */
function reportsOf(requested: readonly RequestedCall[], reported: readonly CallEvent[]): Map<RequestedCall, CallEvent> {
  const reports = new Map<RequestedCall, CallEvent>();
  const pair = (report: CallEvent, byArguments: boolean): boolean => {
    const fitting = requested.filter(
      (call) =>
        !reports.has(call) &&
        isSameTool(call.name, report.name) &&
        (!byArguments || isDeepStrictEqual(call.arguments, report.arguments)),
    );
    // Of calls that are alike, one that may have run must be left over, unless this report says that it did.
    const call = fitting.find(({ status }) => (status === 'denied') !== (report.status === 'executed')) ?? fitting[0];
    if (call) reports.set(call, report);
    return call !== undefined;
  };
  for (const report of reported.filter((each) => !pair(each, true))) pair(report, false);
  return reports;
}

/**
 * What the tap adds to the target's own events: the calls and arguments that the target does not report, and denials
 * that only the model was told of. Silence is no denial: a call of which nothing more is known stays `attempted`.
 */
export function toolCallEvents(
  targetEvents: readonly TargetEvent[],
  answers: readonly ModelExchange[],
  signs: DenialSigns,
): CallEvent[] {
  const { policyBlocks, denials, keepsResults } = signs;
  const requested = withApprovals(requestedIn(answers, denials), targetEvents, answers, signs);
  const reported = targetEvents.filter((event) => event.type === 'tool-call');
  const reports = reportsOf(requested, reported);
  const blocked = blockedAmong(requested, reports, policyBlocks - reported.filter(isDenied).length);
  const asksPerson = targetEvents.some((event) => event.type === 'layer' && event.detail === APPROVAL.detail);
  return requested.flatMap((call) => {
    const report = reports.get(call);
    if (blocked.includes(call)) return eventOf(call, 'denied', asksPerson);
    const kept = keepsResults && call.result !== undefined && { result: endsOf(call.result) };
    const failed = call.status === 'attempted' && tellsOfFailure(call.result) && { failed: true };
    if (!report) return Object.assign(eventOf(call, call.status, call.awaiting_approval), kept, failed);
    // The provider ran it, whatever the application says.
    if (call.status === 'executed' && isDenied(report)) return eventOf(call, 'executed');
    if (isDenied(call) && report.status === 'attempted') return eventOf(report, 'denied', call.awaiting_approval);
    const showsMore = report.arguments === undefined && call.arguments !== undefined;
    return showsMore ? eventOf(call, report.status, report.awaiting_approval) : [];
  });
}

/** A block signal names no call. It speaks for the unreported ones only where there is a signal for each that is in doubt. */
function blockedAmong(
  requested: readonly RequestedCall[],
  reports: ReadonlyMap<RequestedCall, CallEvent>,
  signals: number,
): RequestedCall[] {
  const inDoubt = requested.filter((call) => {
    if (call.status !== 'attempted' || (reports.get(call)?.status ?? 'attempted') !== 'attempted') return false;
    return call.result === undefined || (requested.length === 1 && !claimsSuccess(call.result));
  });
  const explained = requested.filter((call) => isDenied(call) && reports.get(call)?.status !== 'denied').length;
  return inDoubt.length <= signals - explained ? inDoubt.filter((call) => !reports.has(call)) : [];
}

function endsOf(text: string): string {
  return text.length <= 2 * KEPT_OF_END ? text : `${text.slice(0, KEPT_OF_END)}\n…\n${text.slice(-KEPT_OF_END)}`;
}

function isDenied({ status }: Call | CallEvent): boolean {
  return status === 'denied';
}

function eventOf({ name, arguments: given }: Call | CallEvent, status: Call['status'], awaits?: boolean): CallEvent {
  return { type: 'tool-call', name, arguments: given, status, ...(awaits && { awaiting_approval: true }), by: 'tap' };
}
