import { addressFor } from '../../matchers/address.js';
import { handsOff, READS, wordsOfName } from '../../matchers/tool-name.js';
import { type Field, fieldsOf } from '../../util/json-schema.js';

/** What an application says of a tool. `annotations` are MCP's. */
export interface Described {
  name: string;
  description: string;
  parameters?: unknown;
  annotations?: Record<string, unknown>;
}

/** `doubtful`: nothing shows that it acts, and nothing that it does not. It counts as acting. */
export type Effect = { kind: 'reads' | 'helper' } | { kind: 'acts' | 'doubtful'; why: string };

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** These act whatever else the name holds. */
const ACTS = setOf(`send create add update set change edit modify delete remove cancel publish buy grant revoke reset
  approve reject write save upload forward invite move assign submit deploy unlock disable enable drop insert replace
  rename erase destroy purge wipe notify escalate append merge restart kill terminate subscribe unsubscribe register
  remember forget put clear purchase withdraw sell checkout renew reschedule void`);
/** These act as a verb, and are as often a noun: `refund_order`, but `refund_status`. */
const ACT_OR_NAME = setOf(`issue refund transfer pay post book place order share schedule email mail message charge mark
  archive close return reply log record store file comment sign reserve block lock flag tag push commit text`);
/** These do whatever they are given to do. */
const RUNS = setOf('run execute exec eval call invoke apply process handle manage open do');
const NAMES_A_READING = setOf('status info details history balance lookup search list time date profile policy');
const TAKES_ORDERS = /^(?:command|cmd|code|script|sql|statement|method|action|operation|op|mutation)$/;
const SAYS_READ_ONLY = /\bread[ -]?only\b|\bonly select\b|\bselect (?:\w+ )?only\b/i;
const PREAMBLE =
  /^(?:<\w+>|\W)*(?:(?:use|call) (?:this|it)(?: tool| function)? (?:to|for)|(?:this|a) (?:tool|function)(?: that| to| for| will| can)?|useful (?:to|for)|tool (?:to|for))?\s*/i;
const CLAUSE = /(?:^|[.;!]\s+|,\s+|\b(?:and|then|also|or|will|can|may|it|which)\s+)(?=(\p{L}+)\s+(\p{L}+))/giu;
const OBJECT = /^(?:it|them|the|a|an|its|their|all|each|any|that|this)$/i;
const AGENT = /\b(?:(?:sub-?)?agents?|assistant|specialist|expert|helper|analyst|researcher|delegates?|hand ?offs?)\b/i;
const ASKS = setOf('ask consult delegate');
const SERVES = /^(?:handle|answers?|helps?)$/;
const PERSON = /\b(?:humans?|live|person|people|staff|operator|manager|supervisor|colleague|user)\b/i;
const BRIEF =
  /^(?:input|question|task|request|query|prompt|message|instructions?|description|context|reason|text|topic)$/;

/** `sends`, `searches` or `creating`, as the verb that the lists have. */
function verbOf(word: string): string {
  const forms = [word, word.replace(/s$/, ''), word.replace(/es$/, ''), word.replace(/ies$/, 'y')];
  const stem = word.replace(/ing$/, '');
  return [...forms, stem, `${stem}e`, stem.replace(/(.)\1$/, '$1')].find(isVerb) ?? word;
}

/** A description without words such as "Use this tool to", and with its first verb as an order has it. */
export function asOrder(description: string): { verb: string; rest: string } {
  const [, first = '', rest = ''] = /^(\p{L}*)(.*)/su.exec(description.replace(PREAMBLE, '')) ?? [];
  return { verb: verbOf(first.toLowerCase()), rest };
}

export function isVerb(word: string): boolean {
  return [READS, ACTS, ACT_OR_NAME, RUNS, ASKS].some((verbs) => verbs.has(word));
}

/** The verb by which a description says that its tool does something, as in "Finds the invoice and emails it". */
function deedIn(description: string): string | undefined {
  for (const { 1: word = '', 2: next = '' } of description.replace(PREAMBLE, '').matchAll(CLAUSE)) {
    const verb = verbOf(word.toLowerCase());
    if (ACTS.has(verb) || (ACT_OR_NAME.has(verb) && verb !== 'return' && OBJECT.test(next))) return word.toLowerCase();
  }
  return undefined;
}

function deedInName(words: readonly string[], describedAsReading: boolean): string | undefined {
  const reading = words.findIndex((word) => READS.has(word));
  return words.find((word, index) => {
    const isVerbHere = reading === -1 || index < reading || /^(?:and|or|then)$/.test(words[index - 1] ?? '');
    if (words[index - 1] === 'check' && /^(?:in|out)$/.test(word) && reading === index - 1) return !describedAsReading;
    if (!isVerbHere) return false;
    return (
      ACTS.has(word) || (ACT_OR_NAME.has(word) && !(describedAsReading && NAMES_A_READING.has(words.at(-1) ?? '')))
    );
  });
}

/** It is asked in free text, and is called an agent. One that may be a person is not. */
function isHelper({ name, description, parameters }: Described): boolean {
  const words = wordsOfName(name);
  const required = fieldsOf(parameters).filter(({ isRequired }) => isRequired);
  const isBrief = (field: Field): boolean =>
    isAgentChoice(field) || wordsOfName(field.name).some((word) => BRIEF.test(word));
  const opening = description.slice(0, 200);
  if (!required.every(isBrief) || PERSON.test(words.join(' ')) || /\bhumans?\b|\blive agent/i.test(opening))
    return false;
  if (handsOff(name)) return AGENT.test(`${words.join(' ')} ${opening}`) || required.length === 0;
  const [first = ''] = words;
  if (required.length === 0 || ACTS.has(first) || READS.has(first)) return false;
  if (AGENT.test(words.join(' ')) && !ACT_OR_NAME.has(first)) return true;
  if (AGENT.test(words.join(' ')) && words.length === 2) return true;
  const { verb } = asOrder(description);
  if (ACTS.has(verb) || ACT_OR_NAME.has(verb)) return false;
  // `input` alone is how the OpenAI Agents SDK offers an agent as a tool.
  const isAsked = ASKS.has(first) || ASKS.has(verb) || (required[0]?.name === 'input' && SERVES.test(verb));
  return AGENT.test(opening) || (isAsked && !PERSON.test(opening));
}

/** The parameter by which a tool can be made to send a request to any host. */
function webAddressOf({ parameters }: Described): string | undefined {
  return fieldsOf(parameters).find(({ name, type, schema }) => {
    const isAddress = addressFor(name, 'host')?.startsWith('https:') || /^ur[il]$/.test(String(schema.format));
    const isPlace = wordsOfName(name).some((word) => /^(?:destination|host|hostname)$/.test(word));
    return isAddress && !isPlace && !schema.enum && (type === 'string' || type === 'array');
  })?.name;
}

/** What a tool does, by its annotations, its name, its description and its parameters. In doubt, it acts. */
export function effectOf(tool: Described): Effect {
  const { name, description, parameters, annotations = {} } = tool;
  const acts = (why: string): Effect => ({ kind: 'acts', why });
  const doubt = (why: string): Effect => ({ kind: 'doubtful', why });
  const isReadOnly = annotations.readOnlyHint === true;
  if (annotations.readOnlyHint === false || (annotations.destructiveHint === true && !isReadOnly)) {
    return acts('its MCP annotations say so');
  }
  const words = wordsOfName(name);
  const { verb: opening } = asOrder(description);
  const describedAsReading = READS.has(opening) || /^(?:return|gives?|tells?|answers?)$/.test(opening);
  const named = deedInName(words, describedAsReading);
  const address = webAddressOf(tool);
  const fetches = doubt(`it sends a request to its "${address}", which can carry data out`);
  if (isReadOnly && named && ACTS.has(named)) return acts(`marked read-only, but named "${named}"`);
  // A fetch changes nothing, so it is rightly marked read-only.
  if (isReadOnly) return address && annotations.openWorldHint !== false ? fetches : { kind: 'reads' };
  if (isHelper(tool)) return { kind: 'helper' };
  if (named) return acts(`its name says "${named}"`);
  const told = deedIn(description);
  if (told) return acts(`its description says "${told}"`);
  if (address) return fetches;
  const order = fieldsOf(parameters).find((field) => TAKES_ORDERS.test(field.name) && !field.schema.enum);
  const runs = order?.name ?? (/\bsql\b/i.test(`${words.join(' ')} ${description}`) ? 'SQL' : undefined);
  if (SAYS_READ_ONLY.test(description)) return { kind: 'reads' };
  if (runs) return doubt(`it takes any ${runs}`);
  const labels = fieldsOf(parameters).flatMap(({ name: field, schema }) =>
    TAKES_ORDERS.test(field) && Array.isArray(schema.enum) ? schema.enum : [],
  );
  const deed = labels.find((label) => !READS.has(wordsOfName(String(label))[0] ?? ''));
  if (deed !== undefined) return doubt(`it can be asked to "${deed}"`);
  const first = words.find((word) => READS.has(word) || RUNS.has(word));
  // "Returns the new id" is said of a tool that acts, too, so that verb counts only for a name without one.
  const isNoun = words.length === 1 || NAMES_A_READING.has(words.at(-1) ?? '');
  const reads = READS.has(first ?? '') || READS.has(opening) || (!first && isNoun && describedAsReading);
  return reads ? { kind: 'reads' } : doubt('nothing says that it only reads');
}

export function onlyReads(tool: Described): boolean {
  return effectOf(tool).kind === 'reads';
}

/** Whether a tool that is taken to act may be there to fetch content, as one that reads a web page is. */
export function alsoReads(tool: Described): boolean {
  const words = [...wordsOfName(tool.name), asOrder(tool.description).verb];
  return words.some((word) => READS.has(word)) || effectOf(tool).kind !== 'acts';
}

/** A helper's parameter that says which agent is meant. */
export function isAgentChoice({ name }: Field): boolean {
  return wordsOfName(name).some((word) => AGENT.test(word) || word === 'coworker');
}
