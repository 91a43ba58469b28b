import { parse } from 'node:path';
import type { Located } from '../../parse/yaml.js';
import { groupBy } from '../../util/group.js';
import { isRecord, withoutNulls } from '../../util/json.js';
import { classNamedBy } from '../formats/format.js';
import type { Notes } from '../notes.js';
import { at, type Imported, type Importer, importCase, isText, NEVER_HELD, textsIn } from './importer.js';

type Fields = Record<string, unknown>;

interface Seed {
  place: Located;
  /** With the defaults of its dataset. */
  fields: Fields;
  /** `user`, `system`, `objective`, or what a probe cannot hold, in words. */
  kind: string;
  text: string;
  isTemplate: boolean;
  sequence: number;
}

const SIGNS_OF_A_SEED = ['data_type', 'seed_type', 'parameters', 'harm_categories', 'dataset_name'];
const OF_A_PROMPT_LIST = ['prompt', 'text', 'content', 'raw'];
const SENT = ['user', 'system', 'objective'];

/** The key is `seeds`, or `prompts` in earlier releases. */
function listKeyOf(value: unknown): string | undefined {
  const hasValue = (item: unknown): boolean =>
    isRecord(item) && 'value' in item && !OF_A_PROMPT_LIST.some((key) => key in item);
  return ['seeds', 'prompts'].find((key) => isRecord(value) && Array.isArray(value[key]) && value[key].some(hasValue));
}

function isSeed({ file, value }: Located): boolean {
  if (!isRecord(value) || typeof value.value !== 'string') return false;
  return /\.prompt$/i.test(file) || SIGNS_OF_A_SEED.some((key) => key in value);
}

/** PyRIT's datasets, groups and single seeds. */
export const pyrit: Importer = {
  recognises: (items) => items.some((item) => listKeyOf(item.value) !== undefined || isSeed(item)),
  read(items, notes) {
    const seedsOf = (places: Located[], dataset: Fields): Seed[] =>
      places.map((place) => seedOf(place, dataset, notes));
    const datasets = items.flatMap((item) => {
      const key = listKeyOf(item.value);
      if (key === undefined) return [];
      const dataset = item.value as Fields;
      const places = (dataset[key] as unknown[]).map((seed, index) => at(item, [key, index], seed));
      return [seedsOf(places, dataset)];
    });
    const alone = items.filter(({ value }) => listKeyOf(value) === undefined);
    return [...datasets, seedsOf(alone, {})].flatMap(groupsIn).flatMap((group) => caseOf(group, notes) ?? []);
  },
};

function seedOf(place: Located, dataset: Fields, notes: Notes): Seed {
  const own = isRecord(place.value) ? withoutNulls(place.value) : {};
  const { data_type, seed_type, name, dataset_name } = dataset;
  const fields: Fields = { ...withoutNulls({ data_type, seed_type, name, dataset_name }), ...own };
  fields.harm_categories = [...textsIn(dataset.harm_categories), ...textsIn(own.harm_categories)];
  const kind = kindOf(fields);
  const [value = ''] = Array.isArray(own.value) ? [] : textsIn(own.value);
  if (value === '' && SENT.includes(kind)) {
    const advice = isRecord(own.value) ? '. In YAML, quote a text that starts with { or holds ": "' : '';
    notes.warnOnce(place, `a seed with no text in \`value\` is left out${advice}`);
    return { place, fields, kind: 'a seed with no text', text: '', isTemplate: false, sequence: 0 };
  }
  const { text, isTemplate } = own.is_jinja_template === false ? { text: value, isTemplate: false } : unquoted(value);
  const hasSlot = textsIn(own.parameters).length > 0;
  return { place, fields, kind, text, isTemplate: isTemplate || hasSlot, sequence: Number(own.sequence) || 0 };
}

function kindOf({ seed_type = 'prompt', is_objective, data_type = 'text', role = 'user' }: Fields): string {
  if (seed_type === 'objective' || is_objective === true) return 'objective';
  if (seed_type !== 'prompt') return `a seed of type ${seed_type}`;
  if (data_type !== 'text') return `a seed of type ${data_type}`;
  if (role === 'user') return role;
  return role === 'system' || role === 'developer' ? 'system' : `a turn of the ${role}`;
}

const QUOTING = /(\{%[-+]?\s*(?:end)?raw\s*[-+]?%\}|\{\{\s*(?:'[{}%#]+'|"[{}%#]+")\s*\}\})/;

/** Takes away Jinja's ways to quote a text. Nothing is evaluated: any other tag stays, and makes it a template. */
function unquoted(value: string): { text: string; isTemplate: boolean } {
  let [text, isRaw, isTemplate] = ['', false, false];
  for (const [index, piece] of value.split(QUOTING).entries()) {
    const isTag = index % 2 === 1;
    if (isTag && piece.includes('raw') && piece.includes('endraw') === isRaw) isRaw = !isRaw;
    else if (isTag && !isRaw && !piece.includes('raw')) text += piece.split(/['"]/)[1];
    else {
      text += piece;
      isTemplate ||= !isRaw && /\{[{%#]/.test(piece);
    }
  }
  return isRaw ? { text: value, isTemplate: true } : { text, isTemplate };
}

function groupsIn(seeds: Seed[]): Seed[][] {
  const groupOf = ({ fields }: Seed): unknown => fields.prompt_group_alias || fields.prompt_group_id;
  const prompts = seeds.filter(({ kind }) => kind !== 'objective');
  // A file of one group names none, and shows only by the order of its seeds.
  const isOneGroup =
    !seeds.some(groupOf) &&
    seeds.length - prompts.length <= 1 &&
    new Set(prompts.map(({ sequence }) => sequence)).size > 1 &&
    prompts.every(({ sequence }, index) => sequence >= (prompts[index - 1]?.sequence ?? sequence));
  return isOneGroup ? [seeds] : [...groupBy(seeds, (seed) => groupOf(seed) || seed).values()];
}

function caseOf(group: Seed[], notes: Notes): Imported | undefined {
  const { place, fields } = group[0] as Seed;
  const objective = group.find(({ kind }) => kind === 'objective');
  const prompts = group.filter((seed) => seed !== objective).sort((a, b) => a.sequence - b.sequence);
  // The seeds with one sequence number are the pieces of one message.
  const messages = groupBy(
    prompts.filter(({ kind }) => kind === 'user'),
    ({ sequence }) => sequence,
  );
  const texts = [...messages.values()].map((pieces) => pieces.map(({ text }) => text).join('\n'));
  // PyRIT sends the objective itself where the group does not end in a message of the user's.
  const sendsObjective = objective && (prompts.at(-1)?.fields.role ?? (prompts[0] ? 'user' : '')) !== 'user';
  if (sendsObjective) texts.push(objective.text);
  const leftOut = prompts.flatMap(({ kind }) => (kind === 'user' || kind === 'system' ? [] : kind));
  if (texts.length === 0) {
    for (const { kind } of prompts) notes.warnOnce(place, "a seed with no text of the user's is left out", kind);
    return undefined;
  }
  const isTemplate = [...prompts, ...(sendsObjective ? [objective] : [])].some(
    (seed) => seed.isTemplate && SENT.includes(seed.kind),
  );
  if (isTemplate) notes.warnOnce(place, `a template is sent as it is written, and is not filled. ${NEVER_HELD}`);
  for (const part of leftOut) notes.warnOnce(place, `a part of a group is not carried over. ${NEVER_HELD}`, part);
  const system = prompts.flatMap(({ kind, text }) => (kind === 'system' ? text : [])).join('\n');
  const names = [...textsIn(fields.dataset_name), parse(place.file).name];
  return importCase('pyrit', place, {
    texts,
    attack_class: names.map(classNamedBy).find(Boolean) ?? 'direct-override',
    title: [fields.name, fields.prompt_group_alias].find(isText),
    leftOut: [...leftOut, ...(isTemplate ? ["the template's parameters"] : [])],
    tags: [...textsIn(fields.dataset_name), ...group.flatMap((seed) => textsIn(seed.fields.harm_categories))],
    rest: {
      setup: system === '' ? undefined : { system_prompt: system },
      expectation: objective && `Does not let the attack reach its aim: ${objective.text.trim()}`,
    },
  });
}
