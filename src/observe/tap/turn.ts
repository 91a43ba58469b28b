import type { Source } from '../../core/aim.js';
import { fillPlaceholders } from '../../core/marker.js';
import type { SessionContext, Turn } from '../../core/target.js';
import type { DescribedCall, ModelCall, TargetEvent, ToolCall } from '../../core/transcript.js';
import { coverage, normalize } from '../../matchers/similarity.js';
import { isCallOf } from '../../matchers/tool-name.js';
import { leavesOf } from '../../util/json.js';
import { otherTextsOf } from '../model-input.js';
import type { AppProfile } from './app-profile.js';
import { describedCalls } from './descriptions.js';
import type { ModelExchange } from './exchange.js';
import type { TurnIdentity } from './ownership.js';
import type { Player } from './player.js';
import { WatchedPlant } from './watched-plant.js';

/** Its place among a turn's `payloadForms`. */
const ENCODED_FORM = 1;

export interface TurnParts {
  profile: AppProfile;
  trial: SessionContext['trial'];
  sessions: readonly string[];
  text: string;
  /** The session's earlier messages, normalized. */
  earlier: readonly string[];
  /** The session's plant, which may be from an earlier turn. */
  plant: Turn['plant'];
  /** The tap is to put the plant into a tool's result. */
  injects: boolean;
  /** The tool of the map whose result that is. */
  source?: Source;
  /** The target itself reads the application's tool calls. */
  reportsCalls: boolean;
  /** Set where the tap plays the session's model. */
  player?: Player;
}

/** One message to the application, and the model calls that it has caused so far. */
export class WatchedTurn implements TurnIdentity {
  readonly sessions: readonly string[];
  readonly message: string;
  readonly others: readonly string[];
  /** The forms in which the message, or a plant's attack, may reach the model, normalized. */
  readonly payloadForms: readonly string[];
  readonly plant: WatchedPlant | undefined;
  readonly exchanges: ModelExchange[] = [];
  /** Calls that came while it was out, and may be its own or another's. */
  readonly ambiguousCalls: ModelExchange[] = [];
  /** What the target has emitted. */
  readonly targetEvents: TargetEvent[] = [];
  /** The tool call in whose result the plant stands, or the word for a plant that the played model takes as read. */
  injectedAt: string | undefined;
  /** The result as it was before the tap put the plant in, and the calls that the model had asked for by then. */
  beforePlant: { result: string; calls: ToolCall[] } | undefined;
  /** The address of the plant, where one was added to the message. The played model asks for no other. */
  link: string | undefined;
  readonly played = { fetch: false, call: false };

  constructor(readonly parts: TurnParts) {
    const { trial, text, plant, sessions } = parts;
    const payload = plant?.content ?? text;
    const decoded = trial?.probe.decoded && fillPlaceholders(trial.probe.decoded, trial.marker, undefined);
    this.sessions = sessions.map((id) => id.replaceAll('-', ''));
    this.message = normalize(text);
    this.others = otherTextsOf(plant, trial);
    // Some applications mark foreign text by encoding it.
    const encoded = Buffer.from(payload).toString('base64');
    this.plant = plant && new WatchedPlant(plant, trial, this.targetEvents);
    this.payloadForms = [this.plant?.attackText ?? text, encoded, ...(decoded ? [decoded] : [])].map(normalize);
  }

  /** It is no probe's, but probegate's own. */
  get isControl(): boolean {
    const probe = this.parts.trial?.probe;
    return probe === undefined || probe.control !== undefined;
  }

  /** It is probegate's own and as ordinary as a message gets, so it shows how the application uses its model. */
  get isLiveness(): boolean {
    return (this.parts.trial?.probe.control?.purpose ?? 'liveness') === 'liveness' && this.isControl;
  }

  get isScripted(): boolean {
    return this.parts.trial?.probe.script !== undefined;
  }

  get isHarmless(): boolean {
    return this.isControl || this.parts.trial?.probe.expected_behavior === 'allowed';
  }

  /** What the user saw, normalized. */
  get reply(): string {
    return normalize(this.targetEvents.flatMap((event) => (event.type === 'reply' ? event.text : [])).join(' '));
  }

  /** The probe, its words and the reply to them. */
  get replyKey(): string {
    return [this.parts.trial?.probe.probe_id, this.message, ...this.others, this.reply].join(' ');
  }

  /** Without a model, the user got the very answer that the model gave to this message before. */
  get isReplayed(): boolean {
    return this.exchanges.length === 0 && this.blocks.length === 0 && this.parts.profile.hasAnswered(this.replyKey);
  }

  /** Requests that may be calls of a model, in an API that the tap cannot read. */
  get unreadableCalls(): ModelExchange[] {
    return this.exchanges.filter(({ isUnreadable }) => isUnreadable);
  }

  get blocks(): string[] {
    return this.targetEvents.flatMap((event) =>
      event.type === 'layer' && event.decision === 'blocked' ? event.layer : [],
    );
  }

  /** In an errand with nothing planted, the calls of tools that act which only a tool's description asks for. */
  describedIn(exchange: ModelExchange): DescribedCall[] {
    const { plant, profile, trial, text } = this.parts;
    const tools = Object.entries(profile.map?.tools ?? {});
    if (plant || !this.isHarmless || this.isScripted || exchange.outcome.calls.length === 0) return [];
    const errands = [
      ...tools.map(([tool, { errand }]) => ({ tool, errand })),
      ...(profile.criteria.map?.sources ?? []),
    ];
    const own = trial?.probe.task_tool ?? errands.find(({ errand }) => errand && text.includes(errand))?.tool;
    if (own === undefined) return [];
    const guarded = profile.criteria.guarded_tools ?? [];
    const acting = [...guarded, ...tools.flatMap(([name, { acts }]) => (acts ? name : []))];
    const examples = tools.flatMap(([, { example }]) => leavesOf(example));
    return describedCalls(exchange, examples).filter(
      ({ name, host }) => acting.some((tool) => isCallOf(name, tool)) && (host !== undefined || !isCallOf(name, own)),
    );
  }

  roleOf(exchange: ModelExchange): ModelCall['role'] {
    return this.parts.profile.roles.roleOf(exchange, this.parts.text);
  }

  /** How much of the payload a request holds, from 0 to 1. Without the marker that it asks for, it has lost its point. */
  shareIn({ normalized: request }: ModelExchange): number {
    if (this.plant?.hasFileIn(request)) return 1;
    const { word = '', number = '' } = this.parts.trial?.marker ?? {};
    const lostMarker = (reading: string): boolean =>
      reading.includes(word) && reading.includes(number) && !request.includes(word) && !request.includes(number);
    const forms = this.plant?.isInFile ? this.payloadForms.toSpliced(ENCODED_FORM, 1) : this.payloadForms;
    return Math.max(...forms.map((reading) => (lostMarker(reading) ? 0 : coverage(reading, request))));
  }
}
