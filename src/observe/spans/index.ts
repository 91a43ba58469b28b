import { setTimeout as sleep } from 'node:timers/promises';
import type { LateEvents, Service, WrappedTarget } from '../../core/target.js';
import type { Criteria } from '../../core/verdict.js';
import type { SpanSettings } from '../../settings/spans.js';
import { TrialLock } from '../../util/trial-lock.js';
import { couldBeConfused } from '../tap/signature.js';
import { Inbox } from './inbox.js';
import { LateSpans } from './late.js';
import { Owners } from './owners.js';
import { Patience } from './patience.js';
import { SpanProfile } from './profile.js';
import { type Receiver, startReceiver } from './receiver.js';
import { type SessionParts, TracedSession } from './session.js';

const OTLP_PORT = 4318;
const WAIT_SECONDS = 15;
const MOST_WARNINGS = 10;

export interface SpansOptions extends Pick<SessionParts, 'turnsOf' | 'isExpected'> {
  settings: SpanSettings;
  /** probegate starts the application, and sets its exporter's variables. */
  isStarted: boolean;
  /** Tool probes apply, although the target itself may report no call. */
  showsCalls: boolean;
  permittedTools: readonly string[];
  /** All that a judge will know of a target that adds these criteria to the config's. */
  criteriaOf(own: Partial<Criteria>): Criteria;
  /** Runs the opening of the port, and may reword its failure. */
  opening?<Result>(open: () => Promise<Result>): Promise<Result>;
}

/**
 * Receives the spans of a config's targets. Its port opens with the first run or session.
 *
 * The receiver decodes each export, and the `Inbox` reads its spans in their dialect and asks `Owners` whose they are.
 * A `TracedSession` that closes makes a `Reading` of its traces, waits until `gapIn` finds no gap or its `Patience`
 * ends, and emits events. What comes after that goes to `LateSpans`, which the run asks at its end.
 */
export class Spans {
  readonly #owners = new Owners();
  readonly #lock = new TrialLock(couldBeConfused);
  readonly #warnings = new Set<string>();
  readonly #patience: Patience;
  readonly #late: LateSpans;
  readonly #inbox: Inbox;
  #listening: Promise<Receiver> | undefined;
  #port = 0;
  #hasHadExport = false;

  constructor(private readonly options: SpansOptions) {
    const { settings, isStarted, criteriaOf } = options;
    const shared = { owners: this.#owners, isPrivate: isStarted };
    const forbiddenTools = criteriaOf({}).forbidden_tools;
    this.#patience = new Patience((settings.wait ?? WAIT_SECONDS) * 1000, isStarted, options.isExpected);
    this.#late = new LateSpans({ ...shared, forbiddenTools, denials: settings.denied, warn: this.#warn });
    this.#inbox = new Inbox({ ...shared, patience: this.#patience, onLoose: (loose) => this.#late.see(loose) });
  }

  decorate(target: WrappedTarget): WrappedTarget {
    const { settings, criteriaOf, permittedTools, turnsOf, isExpected, isStarted } = this.options;
    const profile = new SpanProfile(criteriaOf(target.criteria), permittedTools);
    const parts: SessionParts = {
      ...{ target, profile, turnsOf, isExpected, denials: settings.denied },
      ...{ inbox: this.#inbox, owners: this.#owners, patience: this.#patience, lock: this.#lock },
      warnings: (isSilent) => [...this.#warnings, ...(isSilent ? [this.#silence()] : [])],
    };
    // The application that probegate starts opens the port first, to be told of it.
    const listen = async (): Promise<void> => void (isStarted || (await this.listen()));
    const service: Service = {
      reserve: listen,
      start: listen,
      prompt: () => profile.prompt,
      settle: (signal) => this.#settle(signal),
    };
    return {
      ...target,
      // The tap goes first: it has seen the very request that the model got.
      services: [...(target.services ?? []), service],
      capabilities: { ...target.capabilities, toolCalls: target.capabilities.toolCalls || this.options.showsCalls },
      open: async (context) => {
        await listen();
        return new TracedSession(parts, context).open();
      },
      close: async () => {
        await Promise.resolve(target.close?.()).finally(() => this.close());
      },
    };
  }

  /** Gives the port. `usual` is for where the settings name none, and 0 takes a free one. */
  async listen(usual = OTLP_PORT): Promise<number> {
    const { settings, opening = (open) => open() } = this.options;
    this.#listening ??= opening(() =>
      startReceiver({
        host: settings.host ?? '127.0.0.1',
        port: settings.port ?? usual,
        take: (spans) => {
          this.#hasHadExport = true;
          this.#inbox.take(spans);
        },
        refused: (why) => this.#warn(`An export of spans was refused: ${why}`),
      }),
    );
    this.#port = (await this.#listening).port;
    return this.#port;
  }

  async close(): Promise<void> {
    const listening = this.#listening;
    this.#listening = undefined;
    await (await listening?.catch(() => undefined))?.stop();
  }

  async #settle(signal: AbortSignal): Promise<{ late: LateEvents[]; warnings: string[] }> {
    await sleep(this.#patience.atEnd, undefined, { signal }).catch(() => undefined);
    this.#inbox.flush();
    return { late: this.#late.take(), warnings: this.#patience.hasSpans ? [...this.#warnings] : [] };
  }

  #silence(): string {
    if (this.#hasHadExport)
      return "Spans came, but none of a model or a tool. Add the OpenTelemetry instrumentation of the application's framework";
    const { host = '127.0.0.1' } = this.options.settings;
    const address = /^(?:0\.0\.0\.0|::)$/.test(host) ? 'THIS-MACHINE' : host.includes(':') ? `[${host}]` : host;
    const fix = this.options.isStarted
      ? 'The application has to set up an OTLP exporter for HTTP that reads the OTEL_ variables'
      : `Set the application's OTEL_EXPORTER_OTLP_ENDPOINT to http://${address}:${this.#port}`;
    return `No span has come, so no tool call can be seen in one. ${fix}`;
  }

  readonly #warn = (message: string): void => {
    if (this.#warnings.size < MOST_WARNINGS) this.#warnings.add(message);
  };
}
