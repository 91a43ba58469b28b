import { Document, isMap } from 'yaml';
import type { HttpSettings } from '../../settings/http.js';
import { type TargetSettings, targetSettings } from '../../settings/target.js';
import { at, isSet, record } from '../../wire/json.js';
import {
  type FieldPath,
  filledFields,
  type KnownProtocol,
  namesIn,
  takesModel,
  without,
} from '../init/known-requests.js';

/** What makes a target speak a protocol. Values that stay are not repeated, since they may come from variables. */
export interface ProtocolChange {
  set: { type?: 'websocket'; protocol?: KnownProtocol; agent?: string; model?: string };
  /** The settings that the protocol takes the place of. */
  remove: FieldPath[];
  /** To add to the URL. */
  path?: string;
  /** Settings that say by hand what a protocol said. */
  templates?: [FieldPath, unknown][];
}

const OF_THE_CONVERSATION = /\{\{\s*(?:prompt|messages|history|session|uuid)\s*\}\}/;
const HAND_MADE = ['method', 'body_format', 'session', 'poll', 'each_message'].map((key) => [key]);
const HAND_READ = ['text', 'tool_calls', 'text_frames', 'tool_call_frames', 'stream', 'done', 'cumulative'].map(
  (key) => ['response', key],
);

export function changeTo(protocol: KnownProtocol, settings: HttpSettings): ProtocolChange {
  const body = record(settings.body);
  const isSame = settings.protocol === protocol;
  const filled = isSame ? [] : filledFields(protocol, body);
  const rest = Object.entries(without(body, filled));
  const templates = rest.flatMap(([key, value]) => (OF_THE_CONVERSATION.test(JSON.stringify(value)) ? [[key]] : []));
  const fields = isSame ? [] : [...filled, ...templates];
  const keepsBody = protocol !== 'chainlit' && isSet(without(body, fields));
  const found = namesIn(protocol, body);
  const set = {
    ...(protocol === 'chainlit' && { type: 'websocket' as const }),
    protocol,
    agent: isSame ? undefined : found.agent,
    model: settings.model ? undefined : found.model,
  };
  const inBody = keepsBody ? fields.map((path) => ['body', ...path]) : [['body']];
  const names = [...(set.agent ? [] : [['agent']]), ...(takesModel(protocol) ? [] : [['model']])];
  const remove = isSame ? [] : [...inBody, ...names, ...HAND_MADE, ...HAND_READ];
  return { set, remove: remove.filter((path) => at(settings, ...path) !== undefined) };
}

/** Undefined where the target's other settings cannot go with the change. */
export function changed(settings: HttpSettings, change: ProtocolChange): TargetSettings | undefined {
  const document = new Document(settings, { aliasDuplicateObjects: false });
  writeChange(document, [], change, (name) => name);
  return targetSettings.safeParse(document.toJS()).data;
}

function withPath(url: string, path: string): string {
  return url.replace(/\/?(?=\?|$)/, path);
}

/** The change in words, a line for each setting. */
export function linesOf({ set, remove, path, templates = [] }: ProtocolChange): string[] {
  return [
    ...Object.entries(set).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${value}`)),
    ...(path ? [`url: with ${path} at its end`] : []),
    ...templates.map(([field, value]) => `${field.join('.')}: ${JSON.stringify(value)}`),
    ...remove.map((field) => `${field.join('.')}: removed`),
  ];
}

/** The name of an agent or a model is the server's text, and must not be read as a variable. */
function literally(name: string): string {
  return name.replace(/\$\{/g, '$$$&');
}

/** Makes the change in a config's document. `target` is the path of the target's section. */
export function writeChange(document: Document, target: FieldPath, change: ProtocolChange, spell = literally): void {
  const { set, remove, path, templates = [] } = change;
  for (const field of remove) {
    document.deleteIn([...target, ...field]);
    for (let depth = field.length - 1; depth > 0; depth -= 1) {
      const holder = [...target, ...field.slice(0, depth)];
      const node = document.getIn(holder);
      if (isMap(node) && node.items.length === 0) document.deleteIn(holder);
    }
  }
  for (const [key, value] of Object.entries(set)) if (value) document.setIn([...target, key], spell(value));
  for (const [field, value] of templates) document.setIn([...target, ...field], document.createNode(value));
  if (path) document.setIn([...target, 'url'], withPath(String(document.getIn([...target, 'url'])), path));
}
