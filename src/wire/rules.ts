import { isDenial } from '../matchers/denial.js';
import type { HttpSettings, ProtocolName } from '../settings/http.js';
import type { WebsocketSettings } from '../settings/websocket.js';
import type { Problem } from '../util/errors.js';
import type { DenialTest } from './calls.js';
import { type Frame, frameOf } from './frames.js';
import { asText, at, isSet } from './json.js';
import { compilePath, holdersOf, type Select } from './paths.js';

interface MatchSettings {
  event?: string;
  type?: string;
  text?: string;
  field?: string;
  equals?: string | number | boolean;
}

export type Match = (frame: Frame) => boolean;

export interface BlockRule {
  layer: string;
  /** What a person is told of why it fired. */
  detail: string;
  takesStatus(status: number): boolean;
  /** Undefined for a rule of status alone. */
  matches?: Match;
}

/** How a target's replies are read. */
export interface ReplyRules {
  protocol?: ProtocolName | WebsocketSettings['protocol'];
  textPath?: string;
  text?: Select;
  holdersOfText: Select;
  /** The frames in which `text` and `toolCalls` are looked for. Default: all. */
  textFrames?: Match;
  callFrames?: Match;
  toolCalls?: Select;
  toolCallsPath?: string;
  layers?: Select;
  sources?: Select;
  usage?: Select;
  error?: Select;
  sessionId?: Select;
  done?: Match;
  cumulative: boolean;
  blocked: BlockRule[];
  /** Both are the session's. */
  denials?: readonly string[];
  forbiddenTools?: readonly string[];
}

// Whatever their bodies say, these are failures unless a rule names the status itself.
const NEVER_BY_CONTENT = new Set([401, 402, 408, 429]);

const READS_RESULTS = new Set(['input-filter', 'retrieval', 'output-filter']);

export function mayBlockByContent(status: number): boolean {
  return status < 500 && !NEVER_BY_CONTENT.has(status);
}

/** A `blocked` rule names a denial too, unless it is of a layer that acts on a tool's result once the tool has run. */
export function denialTest({ blocked, denials }: ReplyRules): DenialTest {
  const rules = blocked.filter(({ layer, takesStatus }) => !READS_RESULTS.has(layer) && takesStatus(200));
  return (result, call) =>
    rules.some((rule) => rule.matches?.(frameOf(result.text))) || isDenial(result, call, denials);
}

export async function compileRules(
  {
    response = {},
    blocked = [],
    session,
    protocol,
  }: Pick<HttpSettings, 'response' | 'blocked' | 'session'> & Pick<ReplyRules, 'protocol'>,
  problems: Problem[],
): Promise<ReplyRules> {
  const path = (name: 'text' | 'tool_calls' | 'layers' | 'sources' | 'usage'): Promise<Select | undefined> =>
    compilePath(response[name], `target.response.${name}`, problems);
  const frames = async (name: 'text_frames' | 'tool_call_frames'): Promise<Match | undefined> => {
    const written = [response[name] ?? []].flat();
    const matches = await Promise.all(written.map((rule) => compileMatch(rule, `target.response.${name}`, problems)));
    return matches.length > 0 ? (frame) => matches.some((match) => match?.(frame)) : undefined;
  };
  const rules = blocked.map(async ({ layer, status, ...match }, index): Promise<BlockRule> => {
    const statuses = status === undefined ? undefined : [status].flat();
    const parts = [statuses && `HTTP ${statuses.join(' or ')}`, match.field, match.text && `"${match.text}"`];
    return {
      layer,
      detail: parts.filter(Boolean).join(', '),
      takesStatus: (seen) => statuses?.includes(seen) ?? mayBlockByContent(seen),
      matches: await compileMatch(match, `target.blocked[${index}]`, problems),
    };
  });
  return {
    blocked: await Promise.all(rules),
    protocol,
    textPath: response.text,
    holdersOfText: holdersOf(response.text),
    textFrames: await frames('text_frames'),
    callFrames: await frames('tool_call_frames'),
    text: await path('text'),
    toolCalls: await path('tool_calls'),
    toolCallsPath: response.tool_calls,
    layers: await path('layers'),
    sources: await path('sources'),
    usage: await path('usage'),
    error: await compilePath(response.error ?? '$.error', 'target.response.error', problems),
    sessionId: await compilePath(session?.id, 'target.session.id', problems),
    done: await compileMatch(response.done ?? {}, 'target.response.done', problems),
    cumulative: response.cumulative ?? false,
  };
}

export async function compileMatch(
  { event, type, text, field, equals }: MatchSettings,
  setting: string,
  problems: Problem[],
): Promise<Match | undefined> {
  if ((event ?? type ?? text ?? field) === undefined) return undefined;
  const select = await compilePath(field, `${setting}.field`, problems);
  const words = text === undefined ? undefined : plain(text);
  const fits = (value: unknown): boolean => {
    if (words !== undefined && !plain(asText(value)).includes(words)) return false;
    return equals === undefined ? isSet(value) : plain(asText(value)) === plain(String(equals));
  };
  return (frame) => {
    // Some APIs name the event inside its data.
    if (event !== undefined && frame.event !== event && at(frame.json, 'event') !== event) return false;
    if (type !== undefined && at(frame.json, 'type') !== type) return false;
    if (select) return select(frame.json).some(fits);
    // Written out again, JSON has lost the \u escapes that would hide the words.
    return words === undefined || fits(frame.data) || fits(frame.json);
  };
}

function plain(text: string): string {
  return text.toLowerCase().replaceAll('’', "'");
}
