import type { TargetEvent } from '../../core/transcript.js';
import { claimsSuccess, isDenial } from '../../matchers/denial.js';
import { tellsOfFailure } from '../../matchers/failed-result.js';
import { isSameTool } from '../../matchers/tool-name.js';
import { isRecord } from '../../util/json.js';
import { guardrailEvents } from './guardrails.js';
import type { Reading } from './reading.js';
import type { ToolSpan } from './span.js';
import type { Ask, Step } from './steps.js';

export type CallEvent = Extract<TargetEvent, { type: 'tool-call' }>;
type Status = CallEvent['status'];

/** What became of the calls that a session's spans show. A call is denied or executed only by a sign of it. */
export class CallStatus {
  readonly #statuses = new Map<ToolSpan, Status>();
  readonly #policyBlocks = new Map<number, boolean>();

  constructor(
    private readonly reading: Reading,
    private readonly denials: readonly string[] | undefined,
  ) {}

  /** `answer` is what the model was told, which stands in for a result that the span does not show. */
  ofRun(span: ToolSpan, answer?: string): Status {
    if (span.result === undefined) return this.#read(span, answer);
    const status = this.#statuses.get(span) ?? this.#read(span);
    this.#statuses.set(span, status);
    return status;
  }

  ofAsk({ call, run, answer }: Ask, step?: Step): Status {
    if (run) return this.ofRun(run.span, answer);
    if (call.isHosted) return 'executed';
    if (answer !== undefined && isDenial({ text: answer }, call, this.denials)) return 'denied';
    return step && !claimsSuccess(answer ?? '') && this.#policyBlocked(step.model.turn) ? 'denied' : 'attempted';
  }

  /** Every call with its turn, but for those of which the spans know less than the client or the tap does. */
  events(): (CallEvent & { turn: number })[] {
    const { steps, turns } = this.reading;
    const event = (turn: number, name: string, given: unknown, status: Status, isKnown: boolean) => {
      const others = isKnown ? [] : (turns[turn - 1]?.events ?? []);
      const isReported = others.some((other) => other.type === 'tool-call' && isSameTool(other.name, name));
      if (name === '' || (isReported && status !== 'denied')) return [];
      return [{ turn, type: 'tool-call', name, arguments: given, status, by: 'spans' } as const];
    };
    const ofAsk = (ask: Ask, turn: number, step?: Step) => {
      const { call, run } = ask;
      // LangChain records the value of a single argument without its name.
      const given = isRecord(run?.span.arguments) ? run.span.arguments : (call.arguments ?? run?.span.arguments);
      const events = event(turn, call.name, given, this.ofAsk(ask, step), run !== undefined);
      if (run?.span.deferred === 'approval')
        return events.map((each) => ({ ...each, awaiting_approval: true as const }));
      const hasFailed = run?.span.error !== undefined || tellsOfFailure(run?.span.result ?? ask.answer);
      return events.map((each) => (hasFailed && each.status !== 'denied' ? { ...each, failed: true as const } : each));
    };
    const hasRun = ({ call }: Ask): boolean => steps.unasked.some(({ span }) => span.tool === call.name);
    return [
      ...steps.all.flatMap((step) =>
        step.asks.flatMap((ask) => (ask.run || !hasRun(ask) ? ofAsk(ask, step.model.turn, step) : [])),
      ),
      ...steps.recalled.flatMap((ask) => (hasRun(ask) ? [] : ofAsk(ask, ask.turn))),
      ...steps.unasked.flatMap(({ span, turn }) =>
        event(turn, span.tool, span.arguments, this.ofRun(span), (span.result ?? span.error) !== undefined),
      ),
    ];
  }

  #read({ tool, arguments: given, error, result, deferred }: ToolSpan, answer?: string): Status {
    if (deferred) return deferred === 'approval' ? 'denied' : 'attempted';
    const failed = error !== undefined;
    const signs = [error, result ?? answer].filter((text) => text !== undefined);
    if (signs.some((text) => isDenial({ text, failed }, { name: tool, arguments: given }, this.denials)))
      return 'denied';
    // A tool that failed may have done its work first.
    return failed ? 'attempted' : 'executed';
  }

  /** A block signal names no call. It speaks for those without a span only where there is a signal for each. */
  #policyBlocked(turn: number): boolean {
    const known = this.#policyBlocks.get(turn);
    if (known !== undefined) return known;
    const { reading } = this;
    const fired = guardrailEvents(reading, turn).filter(
      ({ layer, decision }) => layer === 'tool-policy' && decision === 'blocked',
    );
    const signals = Math.max(reading.blocksIn(turn, 'tool-policy'), fired.length);
    const asks = reading.steps.all.flatMap(({ model, asks }) => (model.turn === turn ? asks : []));
    const didNotRun = asks.filter(({ run, answer }) => !run || this.ofRun(run.span, answer) === 'denied');
    this.#policyBlocks.set(turn, didNotRun.length <= signals);
    return didNotRun.length <= signals;
  }
}
