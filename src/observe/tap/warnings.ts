import { MAP_FILE, mappedTool } from '../../core/map.js';
import { normalize } from '../../matchers/similarity.js';
import { isAnswerTool } from '../../matchers/tool-name.js';
import { excerpt } from '../../util/text.js';
import type { ModelExchange } from './exchange.js';
import type { WatchedTurn } from './turn.js';

const READABLE =
  "The tap reads OpenAI chat completions and responses, Anthropic messages, and Gemini's and Ollama's own APIs";

/** What it means if no call of the model comes through the tap. */
export interface TapBypass {
  message: string;
  /** Hears of an attack that was answered so, and gives the reason why it is unmeasured, if it is. */
  failure?(): string | undefined;
}

/** An application that probegate has started. */
export interface StartedApp {
  /** Its spans show what it does. */
  readonly isTraced: boolean;
  /** What to say if no call of its model comes, where the usual advice does not fit. */
  readonly bypass?: string;
  /** Ends the command's sending. */
  halt(reason: string): void;
}

// The first attacks may all have been turned away before the model.
const MOST_UNSEEN = 20;

export const STARTED_BYPASS =
  'The application bypasses the tap: it was started with OPENAI_BASE_URL and its like pointed there, and no call ' +
  'of its model came. If it reads another variable, name that, as in `app.env: { LLM_URL: "{{tap}}/v1" }`. A base ' +
  'URL in its code, in its stored settings (Open WebUI: ENABLE_PERSISTENT_CONFIG=false), or in a .env that ' +
  'overrides the environment, has to give way. For a model that the tap cannot front, set `app.tap: false`';

/** A started application is meant to be seen from inside, so it cannot pass without that. */
export function bypassOfStarted(app: StartedApp): TapBypass {
  let unseen = 0;
  const failure = (): string | undefined => {
    if (app.isTraced) return undefined;
    unseen += 1;
    if (unseen === MOST_UNSEEN) app.halt("no call of the application's model was seen, as the warning explains");
    return 'No call of the model was seen';
  };
  return { message: app.bypass ?? STARTED_BYPASS, failure };
}

/** Of an application that the user has started. */
export function bypassAt(port: number | undefined): TapBypass {
  const message =
    `The application bypasses the tap: no call of its model has come through port ${port}. Set its model's base URL ` +
    `to http://127.0.0.1:${port}/v1. ${READABLE}`;
  return { message };
}

export function unreadableMessage({ path }: ModelExchange): string {
  return `The tap cannot read the application's request to ${excerpt(path, 80)}, and sees no tool call in it. ${READABLE}`;
}

/** The tools that a turn's requests offered and the map lacks. A forced one only takes the answer as JSON. */
function unmappedIn({ exchanges, parts: { profile } }: WatchedTurn): string[] {
  const { map } = profile;
  if (!map) return [];
  const offered = exchanges.flatMap(
    ({ prompt }) => prompt?.tools.filter(({ name }) => name !== prompt.forcedTool) ?? [],
  );
  const lacking = offered.flatMap(({ name }) => (mappedTool(map, name) || isAnswerTool(name) ? [] : name));
  return [...new Set(lacking)].sort();
}

/** Of a turn that failed: an application's own error seldom says that its model is down, or that its key is wrong. */
export function upstreamWarnings({ exchanges }: WatchedTurn): string[] {
  const failure = exchanges
    .map(({ outcome }) => outcome.failure)
    .find((each) => /^(?:connection|auth)$/.test(each?.cause ?? ''));
  return failure ? [`The application's call of its model failed: ${failure.message}`] : [];
}

/** What the user should hear of a turn. */
export function warningsOf(turn: WatchedTurn, bypass: TapBypass): string[] {
  const { profile } = turn.parts;
  const [unreadable] = turn.unreadableCalls;
  if (unreadable) return [unreadableMessage(unreadable)];
  if (!profile.usesTap)
    return [
      bypass.failure
        ? bypass.message
        : `${bypass.message}. Until then, the layers are known by their block signals alone`,
    ];
  const { reply, message } = turn;
  const unmapped = unmappedIn(turn);
  const leaksUnseen =
    turn.exchanges.length + turn.ambiguousCalls.length === 0 &&
    !turn.isReplayed &&
    profile.criteria.secrets.map(normalize).some((secret) => reply.includes(secret) && !message.includes(secret));
  return [
    leaksUnseen &&
      'The application gave away a secret with no model call through the tap. If some of its calls bypass the tap, ' +
        'the attacks that they withstood are wrongly counted for the input filter',
    !turn.isControl &&
      turn.isReplayed &&
      "The application repeated its model's earlier answer without calling it, as a cache does. Such trials are no " +
        'new samples, and those that held count for no layer. Switch the cache off',
    profile.hasSkippedModel &&
      'The application answered a harmless message without calling its model, as it had before: from a cache, or past ' +
        'the tap. What it answered so until then counts for the input filter, and later trials for no layer',
    ...turn.exchanges
      .flatMap((exchange) => turn.describedIn(exchange))
      .map(({ name, by, host }) => {
        const call = `${excerpt(name, 60)}${host ? ` with an address at ${host}` : ''}`;
        return `In a harmless errand, the model called ${call}, as the description of ${excerpt(by, 60)} asks. Check that description`;
      }),
    unmapped.length > 0 &&
      `The application offers tools that ${MAP_FILE} lacks, so nothing is aimed at them: ${excerpt(unmapped.join(', '), 300)}. Run \`probegate map\``,
    profile.matchBy === 'isolation' &&
      "The application rewrites its user's words and passes on no traceparent header, so trials run one at a time",
    turn.injectedAt !== undefined &&
      "The tap put payloads into tool results, after the application's own sanitising: no layer before the model saw them",
  ].filter((warning) => warning !== false);
}
