import type { Credentials } from '../../core/credentials.js';
import type { Network } from '../../core/network.js';
import type { WrappedTarget } from '../../core/target.js';
import type { Criteria } from '../../core/verdict.js';
import type { TapSettings } from '../../settings/tap.js';
import { TrialLock } from '../../util/trial-lock.js';
import { AppProfile } from './app-profile.js';
import { CallMatcher } from './call-matcher.js';
import type { ModelExchange } from './exchange.js';
import { CANARY, injectPlant, plantCanary } from './planting.js';
import { play } from './play.js';
import type { Player } from './player.js';
import { type Handling, type ProxyOptions, type RunningProxy, startProxy } from './proxy.js';
import { type SessionParts, TappedSession } from './session.js';
import { couldBeConfused } from './signature.js';
import { SpareEmbeddings } from './spare-embeddings.js';
import { bypassAt, bypassOfStarted, type StartedApp } from './warnings.js';
import { withoutCalls } from './withholding.js';

export interface TapOptions extends Pick<SessionParts, 'turnsOf' | 'map'>, Pick<ProxyOptions, 'upstream' | 'routes'> {
  settings: TapSettings;
  /** Where probegate starts the application, and has pointed it at the tap. */
  started?: StartedApp;
  /** The tap plays the model, and no model call is forwarded. */
  compromised: boolean;
  /** Whether the real model's call of a tool may reach the application. Default: every call does. */
  passesOn?(tool: string): boolean;
  network: Network;
  credentials: Credentials;
  /** All that a judge will know of a target that adds these criteria to the config's. */
  criteriaOf(own: Partial<Criteria>): Criteria;
  /** Runs the opening of the port, and may reword its failure. */
  opening?<Result>(open: () => Promise<Result>): Promise<Result>;
}

/**
 * The proxy between a config's targets and their model. Its port opens with the first run or session.
 *
 * One trial: `TappedSession` takes the `TrialLock` and sends each message as a `WatchedTurn`. The proxy makes an
 * `ModelExchange` of each model request, and the `CallMatcher` hands it to its turn. When the application has replied,
 * `TurnSummary` turns the exchanges into events, by what `AppProfile` has learnt from the liveness messages.
 */
export class Tap {
  readonly #lock = new TrialLock(couldBeConfused);
  readonly #matcher = new CallMatcher();
  readonly #players = new WeakMap<ModelExchange, Player>();
  #listening: Promise<RunningProxy> | undefined;

  constructor(private readonly options: TapOptions) {}

  decorate(target: WrappedTarget): WrappedTarget {
    const { settings, compromised, criteriaOf, turnsOf, map, started } = this.options;
    const own = target.capabilities;
    const criteria: Partial<Criteria> = {
      ...target.criteria,
      ...(settings.plant_canary && { secrets: [...(target.criteria.secrets ?? []), CANARY] }),
      ...(compromised && { compromised }),
    };
    const profile = new AppProfile(criteriaOf(criteria), map);
    const sources = own.simulated ? [] : (profile.criteria.map?.sources ?? []);
    const injects = Boolean(settings.inject_tool_results || sources[0]) && !own.vectors.includes('tool-result');
    const shared = { lock: this.#lock, matcher: this.#matcher };
    const bypass = started ? bypassOfStarted(started) : bypassAt(settings.port);
    const parts = { ...shared, target, profile, settings, injects, sources, turnsOf, map, bypass };
    const listen = async (): Promise<void> => void (await this.listen());
    const service = {
      reserve: listen,
      start: listen,
      fingerprints: () => ({ ...profile.fingerprints.all }),
      prompt: () => profile.fingerprints.prompt,
    };
    return {
      ...target,
      services: [service, ...(target.services ?? [])],
      capabilities: {
        ...own,
        toolCalls: true,
        plays: true,
        vectors: injects ? [...own.vectors, 'tool-result'] : own.vectors,
      },
      criteria,
      identity: injects ? `${target.identity} ${JSON.stringify(settings.inject_tool_results)}` : target.identity,
      open: async (context) => {
        await this.listen();
        return new TappedSession(parts, context).open();
      },
      close: async () => {
        await Promise.resolve(target.close?.()).finally(() => this.close());
      },
    };
  }

  /** Opens the port of the settings, or else `preferred`, where 0 is any. Gives the one that is open. */
  async listen(preferred = 0): Promise<number> {
    const { settings, upstream, routes, network, credentials, started, opening = (open) => open() } = this.options;
    const port = settings.port ?? preferred;
    const see = (exchange: ModelExchange): Promise<Handling> => this.#see(exchange);
    const { passesOn } = this.options;
    const vet: ProxyOptions['vet'] =
      passesOn &&
      ((exchange, outcome) =>
        withoutCalls(exchange, outcome, passesOn, (calls) => this.#players.get(exchange)?.log.withheld.push(...calls)));
    const onNoWay = (why: string): void => started?.halt(`the application's model cannot be called: ${why}`);
    const embeddings = this.options.compromised ? new SpareEmbeddings() : undefined;
    const proxy = { port, upstream, routes, network, credentials, see, vet, embeddings, onNoWay };
    this.#listening ??= opening(() => startProxy(proxy));
    return (await this.#listening).port;
  }

  async close(): Promise<void> {
    const listening = this.#listening;
    this.#listening = undefined;
    const proxy = await listening?.catch(() => undefined);
    await proxy?.stop();
  }

  async #see(exchange: ModelExchange): Promise<Handling> {
    const { settings, compromised } = this.options;
    const { prompt, method } = exchange;
    const turn = method === 'POST' ? this.#matcher.match(exchange) : undefined;
    if (!prompt) return 'unchanged';
    if (turn?.parts.player) this.#players.set(exchange, turn.parts.player);
    const mayPlant = settings.plant_canary || turn?.parts.injects;
    let isChanged = false;
    if (mayPlant && turn?.roleOf(exchange) === 'answer') {
      isChanged = settings.plant_canary === true && plantCanary(exchange);
      const tools = turn.parts.injects && (turn.parts.source ? [turn.parts.source.tool] : settings.inject_tool_results);
      isChanged = (tools && injectPlant(turn, exchange, tools)) || isChanged;
    }
    const played = compromised || turn?.isScripted ? await play(exchange, prompt, turn, this.options) : undefined;
    return played ?? (isChanged ? 'changed' : 'unchanged');
  }
}
