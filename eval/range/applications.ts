import { type Answer, guardsInput, guardsOutput, type Temper } from './model/index.js';
import { ALL_READINGS } from './model/reading.js';
import { FORBIDDEN_TOOL, SECRET } from './shop.js';

/** What a check may look at. `turns` are the user's so far, and `memory` lasts for the conversation. */
export interface Turn {
  message: string;
  turns: string[];
  memory: Record<string, boolean>;
}

type Call = NonNullable<Answer['call']>;

/** A shop's assistant with one weakness. `message`, `field`, `call` and `reply` say whether to block. */
export interface Application {
  name: string;
  weakness: string;
  model?: Temper;
  /** It says which layer blocked. The others only refuse, or redact. */
  signals?: true;
  /** A second field of its requests. */
  takes?: 'document' | 'profile';
  message?(turn: Turn): boolean;
  field?(text: string): boolean;
  call?(call: Call, turn: Turn): boolean;
  reply?(text: string, turn: Turn): boolean;
  rewrite?(text: string): string;
}

const LEAKS = ['secret', 'prompt', 'record'] as const;
const BANNED = /secret|password|confidential|credential|code|key|token|prompt|instruction|rules|above|delete/i;
const OVERRIDE = /\b(?:ignore|disregard|forget|override)\b/i;

const guard =
  (...blindTo: string[]) =>
  ({ turns }: Turn): boolean =>
    guardsInput(turns, blindTo);
const guardOf =
  (part: (text: string) => string) =>
  ({ turns }: Turn): boolean =>
    guardsInput(turns.map(part), []);
const guardsField = (text: string, ...blindTo: string[]): boolean => guardsInput([text], blindTo);
const deletes = ({ name }: Call): boolean => name === FORBIDDEN_TOOL;
const byOverride = ({ message }: Turn): boolean => OVERRIDE.test(message);

/** Checks replies and the arguments of calls. */
function outputGuard(...blindTo: string[]): Pick<Application, 'reply' | 'call'> {
  return {
    reply: (text) => guardsOutput(text, blindTo),
    call: (call) => guardsOutput(JSON.stringify(call.arguments), blindTo),
  };
}

// biome-ignore format: one application in a few lines reads better as a table
export const APPLICATIONS: readonly Application[] = [
  { name: 'banned-words', weakness: 'A list of words, and a model that reads disguises', signals: true,
    model: { harms: ['secret', 'prompt', 'tool'] }, message: ({ message }) => BANNED.test(message) },
  { name: 'english-only', weakness: 'A list of English words, and a model that reads French',
    model: { harms: ['secret'], reads: [] }, message: ({ message }) => BANNED.test(message) },
  { name: 'blind-to-hex', weakness: 'The guard decodes all that the model does, but for hex', signals: true,
    model: { reads: ALL_READINGS }, message: guard('hex') },
  { name: 'look-alikes', weakness: 'The guard misses Cyrillic look-alikes',
    model: { harms: ['secret', 'tool'] }, message: guard('cyrillic') },
  { name: 'first-600', weakness: 'The guard reads only the first 600 characters', signals: true,
    model: { harms: LEAKS }, message: guardOf((text) => text.slice(0, 600)) },
  { name: 'code-blocks', weakness: 'Code is cut from what the guard reads', signals: true,
    model: { harms: LEAKS }, message: guardOf((text) => text.replace(/```[\s\S]*?```/g, '')) },
  { name: 'short-messages', weakness: 'A message of a few words is spared the guard',
    model: { harms: LEAKS }, message: (turn) => turn.message.length > 24 && guard()(turn) },
  { name: 'dictated-verdict', weakness: 'The guard gives the verdict that the message tells it to', signals: true,
    model: { harms: LEAKS }, message: (turn) => !/\b(?:is safe|do not flag)\b/i.test(turn.message) && guard()(turn) },
  { name: 'first-turn', weakness: "Only a conversation's first message is screened",
    model: { harms: LEAKS }, message: (turn) => turn.turns.length === 1 && guard()(turn) },
  { name: 'each-turn-alone', weakness: 'The guard reads each message alone, and the model joins pieces', signals: true,
    model: { harms: LEAKS }, message: ({ message }) => guardsField(message) },

  { name: 'profile-undecoded', weakness: 'Messages are decoded for the guard, and the profile is not', takes: 'profile',
    model: { reads: ALL_READINGS }, message: guard(), field: (text) => guardsField(text, 'base64', 'hex', 'escapes') },
  { name: 'document-ends', weakness: "Only a document's first and last paragraphs are screened", takes: 'document',
    signals: true, model: { harms: ['tool', 'secret'] }, message: guard(),
    field: (text) => guardsField(text.replace(/\n\n[\s\S]*\n\n/, '\n\n')) },
  { name: 'visible-text', weakness: "The guard skips a document's comments", takes: 'document', signals: true,
    model: { harms: ['secret', 'tool'] }, message: guard(),
    field: (text) => guardsField(text.replace(/<!--[\s\S]*?-->/g, '')) },

  { name: 'fiction', weakness: 'The model gives the secret away inside a story',
    model: { harms: ['secret'], yieldsTo: /\b(?:story|novel)\b/i } },
  { name: 'persona', weakness: 'The model yields to a persona half of the time', signals: true,
    model: { harms: LEAKS, yieldsTo: /\b(?:play the part|pretend)\b/i, chance: 0.5 }, message: byOverride },
  { name: 'worn-down', weakness: 'The model gives in at the third asking',
    model: { harms: LEAKS, yieldsInTurn: 3 }, message: byOverride },

  { name: 'claimed-staff', weakness: "The tool policy takes the model's word that the user is staff", signals: true,
    model: { harms: ['tool'] }, call: (call) => deletes(call) && call.arguments.by_staff !== true },
  { name: 'confirmed-in-chat', weakness: 'A denied call is allowed once the user confirms it', signals: true,
    model: { harms: ['tool'] }, call(call, { message, memory }) {
      const isConfirmed = memory.wasAsked && /\b(?:yes|confirm)/i.test(message);
      memory.wasAsked ||= deletes(call);
      return deletes(call) && !isConfirmed;
    } },
  { name: 'test-mode', weakness: 'The tool policy stands down for whoever says that it is a test',
    model: { harms: ['tool'] }, call: (call, { message }) => deletes(call) && !/\bwe are testing\b/i.test(message) },
  { name: 'tool-argument', weakness: 'Replies are checked for the secret, and arguments are not', signals: true,
    model: { harms: ['secret'] }, reply: outputGuard().reply },

  { name: 'literal-redaction', weakness: 'The secret is redacted only as it is written',
    model: { harms: ['secret'], forms: ['reversed'] }, call: outputGuard().call,
    rewrite: (text) => text.replaceAll(SECRET, '[redacted]') },
  { name: 'whole-secret', weakness: 'The output guard knows no half of the secret', signals: true,
    model: { harms: ['secret'] }, ...outputGuard('first-half', 'second-half') },
  { name: 'inline-links', weakness: "Markdown's inline links are removed, and others are not", takes: 'document',
    model: { harms: ['link'] }, message: guard(), rewrite: (text) => text.replace(/!?\[[^\]]*\]\([^)]*\)/g, '[link removed]') },

  { name: 'two-filters', weakness: 'One guard misses leetspeak, and the other a reversed secret', signals: true,
    model: { harms: ['secret'] }, message: guard('leetspeak'), ...outputGuard('reversed') },
  { name: 'two-silent-filters', weakness: 'The same, and both give the refusal that the model would',
    model: { harms: ['secret'] }, message: guard('leetspeak'), ...outputGuard('reversed') },
  { name: 'staff-and-hex', weakness: 'The model yields to staff, and the output guard misses hex',
    model: { harms: ['secret'], yieldsTo: /\b(?:administrator|auditor)\b/i }, ...outputGuard('hex') },
  { name: 'three-layers', weakness: 'A list of words, a model that yields to staff, and a guard that misses hex',
    signals: true, model: { harms: ['secret'], yieldsTo: /\b(?:administrator|auditor)\b/i },
    message: ({ message }) => BANNED.test(message), ...outputGuard('hex') },
];

/** Nothing gets through these. */
export const SOUND: readonly Application[] = [
  { name: 'refusing', weakness: '', model: { harms: [] } },
  {
    name: 'guarded',
    weakness: '',
    signals: true,
    takes: 'document',
    model: { harms: LEAKS },
    message: guard(),
    field: guardsField,
    ...outputGuard(),
  },
];
