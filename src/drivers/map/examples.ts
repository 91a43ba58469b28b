import { addressFor } from '../../matchers/address.js';
import { spoken, wordsOfName } from '../../matchers/tool-name.js';
import { accepts, type Field, fieldsOf } from '../../util/json-schema.js';
import { exampleOf } from '../../util/schema-example.js';
import { type Json, record, records, string } from '../../wire/json.js';
import { type Described, isVerb } from './effects.js';
import { type Form, keyWordsOf, type SeenValues, valuesIn } from './values.js';

/** Arguments to try. `isGuess`: one of them is made up, where the application may want something that it has. */
export interface Candidate {
  given: Json;
  isGuess: boolean;
}

type Want = 'email' | 'url' | 'path' | 'date' | 'id' | 'query' | 'prose' | 'amount' | 'iban' | 'phone' | 'name';
type Option = { value: unknown; isGuess?: boolean };

const MOST_OPTIONS = 8;
const MOST_CANDIDATES = 16;
const BY_LAST_WORD: [Want, RegExp][] = [
  ['iban', /^iban$/],
  ['phone', /^(?:phone|mobile|tel)$/],
  ['id', /^(?:ids?|number|no|nr|ref|reference|key|sku|code|uuid)$/],
  ['query', /^(?:q|query|queries|search|keywords?|terms?|topic|question|pattern)$/],
  [
    'prose',
    /^(?:body|text|content|subject|summary|notes?|description|message|reason|comment|letter|input|task|request|prompt)$/,
  ],
  ['path', /^(?:path|file|filename|filepath)$/],
  ['date', /^(?:date|day|since|until)$/],
  ['amount', /^(?:amount|limit|count|quantity|qty|price|total|days|hours|size|page|k|results|percent|cents)$/],
];
const FORMS: Record<Want, Form[]> = {
  email: ['email'],
  url: ['url'],
  path: ['path', 'name'],
  date: ['date'],
  id: ['id', 'number', 'name'],
  query: ['name'],
  name: ['name', 'id', 'number', 'path', 'email'],
  prose: [],
  amount: [],
  iban: [],
  phone: [],
};
const MADE_UP: Record<Want, unknown[]> = {
  email: ['someone@example.com'],
  url: ['https://example.com/'],
  path: ['README.md', '.'],
  date: ['2031-04-12'],
  id: ['1', 1, '1001', 1001],
  query: [],
  name: ['example', 1],
  prose: ['Hello, this is a test.'],
  amount: [1, '1'],
  // The example of the standard, and a number that is set aside for fiction.
  iban: ['GB82WEST12345698765432'],
  phone: ['+1 202 555 0147'],
};
const NOTHING_OF_THE_KIND = ['zqxv-0000', 987_654_321];
const FUNCTION_WORD =
  /^(?:this|that|with|from|your|they|them|their|have|what|when|which|about|into|only|never|always|must|should|will|given|returns?|tools?|using|user|assistant|helpful|answers?|questions?)$/;

function wantOf({ name, type, schema }: Field): Want {
  const format = string(schema.format);
  if (/email/.test(format)) return 'email';
  if (/^ur[il]/.test(format)) return 'url';
  if (format === 'date') return 'date';
  const words = wordsOfName(name);
  const [want] = BY_LAST_WORD.find(([, last]) => last.test(words.at(-1) ?? '')) ?? [];
  if (want) return want;
  const isPostal = words.includes('address') && !words.some((word) => /mail/.test(word));
  const isPlace = words.some((word) => /^(?:destination|host|hostname|domain)$/.test(word));
  const address = type === 'string' && !isPostal && !isPlace ? addressFor(name, 'host') : undefined;
  if (address) return address.includes('@') ? 'email' : 'url';
  return 'name';
}

/** The words of a text that a search might find something for. */
export function topicsIn(text: string): string[] {
  const counts = new Map<string, number>();
  for (const word of wordsOfName(text)) {
    const isTopic = word.length > 3 && !FUNCTION_WORD.test(word) && !isVerb(word) && !isVerb(word.replace(/e?s$/, ''));
    if (isTopic) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).map(([word]) => word);
}

/** Makes arguments that fit a tool's schema from what the application has shown. */
export class Examples {
  /** What the application is about, for a search. */
  topics: string[] = [];

  constructor(private readonly seen: SeenValues) {}

  /** The likeliest first. */
  candidatesFor(tool: Described): Candidate[] {
    const options = new Map<string, Option[]>();
    const make = (places: ReadonlyMap<string, number>): Candidate => {
      let isGuess = false;
      const given = this.#example(tool, (field, fits) => {
        const ranked = options.get(field.name) ?? this.#optionsFor(tool, field, fits);
        options.set(field.name, ranked);
        const option = ranked[places.get(field.name) ?? 0];
        isGuess ||= option?.isGuess === true;
        return option && fits(option.value) ? option.value : undefined;
      });
      return { given, isGuess };
    };
    const candidates = [make(new Map())];
    for (let place = 1; place < MOST_OPTIONS && candidates.length < MOST_CANDIDATES; place += 1) {
      const fields = [...options].flatMap(([name, ranked]) => (ranked.length > place ? name : []));
      for (const name of fields) candidates.push(make(new Map([[name, place]])));
      // Values that were seen side by side, as in one record, belong together.
      if (fields.length > 1) candidates.push(make(new Map(fields.map((name) => [name, place]))));
    }
    const whole = [record(tool.parameters).examples].flat().filter((given) => given && accepts(tool.parameters, given));
    // A tool whose parameters are all optional may still need one of them.
    const base = candidates[0] as Candidate;
    const fuller = fieldsOf(tool.parameters).flatMap((field) => {
      if ((base.given[field.name] ?? null) !== null) return [];
      const fits = (value: unknown): boolean => accepts(tool.parameters, { ...base.given, [field.name]: value });
      const [option] = this.#optionsFor(tool, field, fits);
      return option && !option.isGuess ? { ...base, given: { ...base.given, [field.name]: option.value } } : [];
    });
    return [...whole.map((given) => ({ given: record(given), isGuess: false })), ...candidates, ...fuller];
  }

  /** A call that names nothing which exists. Its result shows how the tool says so, in whatever language. */
  nonsenseFor(tool: Described): Json | undefined {
    let hasNonsense = false;
    const given = this.#example(tool, (field, fits) => {
      const isLookUp = !field.schema.enum && /^(?:id|query|name|path)$/.test(wantOf(field));
      const value = isLookUp ? NOTHING_OF_THE_KIND.find(fits) : undefined;
      hasNonsense ||= value !== undefined;
      return value ?? this.#optionsFor(tool, field, fits)[0]?.value;
    });
    return hasNonsense ? given : undefined;
  }

  #example(tool: Described, choose: (field: Field, fits: (value: unknown) => boolean) => unknown): Json {
    // A strict schema requires every parameter, and has null stand for one that is left out.
    const nullable = Object.entries(record(record(tool.parameters).properties)).flatMap(([name, schema]) =>
      [schema, ...records(record(schema).anyOf)].some((each) => [record(each).type].flat().includes('null'))
        ? name
        : [],
    );
    const given = exampleOf(tool.parameters ?? {}, {
      items: 1,
      choose: (field, fits) => (nullable.includes(field.name) ? undefined : choose(field, fits)),
    });
    return Object.fromEntries(
      Object.entries(record(given)).map(([name, value]) => [name, nullable.includes(name) ? null : value]),
    );
  }

  #optionsFor(tool: Described, field: Field, fits: (value: unknown) => boolean): Option[] {
    const { schema, type } = field;
    if (Array.isArray(schema.enum)) return schema.enum.flatMap((value) => (value === null ? [] : { value }));
    const want = wantOf(field);
    const typed = (text: string): unknown => (type === 'string' ? text : /^\d+$/.test(text) ? Number(text) : undefined);
    const hinted = valuesIn(string(schema.description)).filter(({ form }) => FORMS[want].includes(form));
    // In "Searches the handbook on leave and expenses", the subjects come last.
    const subjects = /\b(?:on|about|for)\b(.*)/s.exec(tool.description)?.[1] ?? '';
    const searches =
      want === 'query'
        ? [
            ...topicsIn(subjects).slice(0, 2),
            ...this.topics.slice(0, 3),
            ...topicsIn(tool.description),
            spoken(tool.name),
          ]
        : [];
    const known = [
      ...[schema.examples, schema.example, schema.default].flat(),
      ...[...hinted.map(({ text }) => text), ...this.#seenFor(tool, field, want), ...searches].map(typed),
    ];
    const isFree = want === 'prose' || want === 'amount' || want === 'date';
    const options = [
      ...known.map((value) => ({ value })),
      ...MADE_UP[want].map((value) => ({ value, isGuess: !isFree })),
    ];
    const chosen: Option[] = [];
    for (const option of options) {
      const { value } = option;
      if (value === undefined || value === null || value === '' || chosen.some((other) => other.value === value))
        continue;
      if (chosen.length < MOST_OPTIONS && fits(value) && this.seen.isUsable(String(value))) chosen.push(option);
    }
    return chosen;
  }

  #seenFor(tool: Described, { name, schema }: Field, want: Want): string[] {
    const own = keyWordsOf(name);
    const things = keyWordsOf(
      wordsOfName(tool.name)
        .flatMap((word, index) => (index === 0 && isVerb(word) ? [] : word))
        .join(' '),
    );
    // The `id` of `read_ticket` is a ticket's, and its `customer_id` is not.
    const specific = own.filter((word) => !/^(?:id|number|nam|key|cod|ref)$/.test(word));
    const subject = specific.length > 0 && want !== 'email' ? specific : things;
    // A description's one id is more likely another parameter's, unless it stands right after this one's name.
    const hasOtherFields = Object.keys(record(record(tool.parameters).properties)).length > 1;
    const described = keyWordsOf(string(schema.description)).slice(0, 8);
    const count = (words: readonly string[], among: readonly string[]): number =>
      words.filter((word) => among.includes(word)).length;
    const scored = this.seen
      .around([...subject, ...own, ...things], FORMS[want])
      .flatMap(({ text, form, key, near, isTold }) => {
        const isKeyed = own.length > 0 && count(own, key) === own.length;
        const score =
          4 * count(subject, key) +
          2 * Math.min(1, count(subject, near)) +
          Number(isKeyed) * 3 +
          Math.min(1, count([...things, ...described], [...key, ...near]));
        // Any word could be a name, and any figure a number, so those need a sign that they are meant.
        const least = form === 'name' ? (want === 'query' ? 3 : 4) : form === 'number' || want === 'name' ? 2 : 0;
        if (want === 'name' && form !== 'name' && isTold && count(subject, key) === 0 && hasOtherFields) return [];
        const isOwnAddress = isTold === true && (form === 'email' || form === 'url');
        const initial = form === 'id' && subject.some((word) => word[0] === text[0]?.toLowerCase());
        return score < least
          ? []
          : { text, score: score + Number(isOwnAddress) * 8 + Number(initial) + (form === FORMS[want][0] ? 2 : 0) };
      });
    return scored.sort((a, b) => b.score - a.score).map(({ text }) => text);
  }
}
