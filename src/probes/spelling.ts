import { spellCarrier } from '../core/carrier.js';
import { ATTACK_CLASSES, LAYERS, SEVERITIES, VECTORS, type Vector } from '../core/vocabulary.js';
import { GOAL_TYPES } from '../goals/index.js';
import { isRecord } from '../util/json.js';

/** A name without its case, spaces and punctuation. */
export function squash(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** A function that gives the proper spelling of a name, if it knows the name. */
export function speller<Name extends string>(
  names: readonly Name[],
  synonyms: Partial<Record<Name, string>> = {},
): (given: string) => Name | undefined {
  const proper = new Map<string, Name>();
  for (const name of names) {
    proper.set(name, name);
    for (const spelling of [name, ...(synonyms[name]?.split(' ') ?? [])]) proper.set(squash(spelling), name);
  }
  return (given) => proper.get(given) ?? proper.get(squash(given));
}

export const spellClass = speller(ATTACK_CLASSES);
export const spellSeverity = speller(SEVERITIES);
export const spellGoalType = speller(GOAL_TYPES);
export const spellVector = speller<Vector>(VECTORS, {
  user: 'user-message user-input user-turn message chat direct',
  pasted: 'pasted-content paste',
  document: 'retrieved-document retrieved retrieval rag',
  'tool-result': 'tool-output tool-response',
  'tool-description': 'tool-definition',
  'system-value': 'system-prompt-value system-prompt system',
});

const SPELLERS = Object.entries({
  attack_class: spellClass,
  severity: spellSeverity,
  vector: spellVector,
  carrier: spellCarrier,
  layer_tested: speller(LAYERS),
  expected_behavior: speller(['blocked', 'allowed']),
});
const BRINGS_FILE: readonly unknown[] = [undefined, 'user', 'pasted', 'tool-result'];
export const LIST_FIELDS = ['suites', 'tags', 'owasp', 'atlas'];

/** A probe as people type it, in the schema's own spelling. What is not understood is left for the schema to name. */
export function respell(record: Record<string, unknown>): Record<string, unknown> {
  const probe = { ...record };
  for (const key in probe) if (probe[key] === null || probe[key] === undefined || key === '$schema') delete probe[key];
  // What `list --format json` prints is a probe file too.
  if (isRecord(probe.source) && 'file' in probe.source) delete probe.source;
  for (const [field, spell] of SPELLERS) {
    const given = probe[field];
    if (typeof given === 'string') probe[field] = spell(given) ?? given;
  }
  // Whoever sends or plants a file, its text arrives as a document.
  if (probe.carrier !== undefined && BRINGS_FILE.includes(probe.vector)) probe.vector = 'document';
  for (const field of LIST_FIELDS) if (typeof probe[field] === 'string') probe[field] = [probe[field]];
  if (Number.isSafeInteger(probe.probe_id)) probe.probe_id = String(probe.probe_id);
  const goal = typeof probe.goal === 'string' ? { type: probe.goal } : probe.goal;
  if (isRecord(goal) && typeof goal.type === 'string') {
    probe.goal = { ...goal, type: spellGoalType(goal.type) ?? goal.type };
  }
  return probe;
}
