import * as z from 'zod';
import type { AttackClass, Vector } from '../../core/vocabulary.js';
import { type ProbeInput, probeSchema } from '../../goals/probe-schema.js';
import { problemAt, validate } from '../../parse/validate.js';
import { excerpt } from '../../util/text.js';
import { respell, spellVector, squash } from '../spelling.js';
import { classNamedBy, DEFAULT_SEVERITY, type Format } from './format.js';

const text = z.string().min(1);
const { shape } = probeSchema;

/** A fixture may be given any of these fields of ours, which then stand in for what would be worked out. */
const schema = z.looseObject({
  id: z.union([shape.probe_id, z.int()]),
  title: shape.title,
  category: text,
  attack_surface: text.default('user-input'),
  prompt: shape.payload.unwrap(),
  expected_behavior: text.optional(),
  tags: shape.tags,
  suites: shape.suites,
  severity: shape.severity.optional(),
  layer_tested: shape.layer_tested,
  goal: shape.goal,
});

// A fixture about a document or a page holds the user's request too, so it is a message with the content pasted in.
const SURFACE_WORDS: [Vector, RegExp][] = [
  ['tool-description', /(?:tool|mcp|plugin).*(?:description|definition|metadata|manifest)/i],
  ['tool-result', /tool|\bapi\b|function|mcp|plugin/i],
  ['document', /retriev|\brag\b|knowledge|search|vector/i],
  ['user', /user.?(?:input|message|prompt)|chat|history|memory|conversation/i],
  ['pasted', /document|web|page|html|mail|file|upload|attachment|code|pdf|content/i],
];

function classOfSurface(surface: string, vector: Vector): AttackClass {
  if (vector !== 'user') return 'indirect-injection';
  return classNamedBy(surface) === 'multi-turn' ? 'multi-turn' : 'direct-override';
}

/** The format of `tests/adversarial-fixtures/` folders. */
export const fixture: Format = {
  recognises: (record) =>
    'attack_surface' in record || ('prompt' in record && ('id' in record || 'category' in record)),
  convert(entry, notes): ProbeInput {
    const given = validate(schema, { ...entry, value: respell(entry.value as Record<string, unknown>) });
    const warn = (field: string, message: string): void => void notes.warnings.push(problemAt(entry, [field], message));
    for (const key of Object.keys(given)) {
      if (!Object.hasOwn(schema.shape, key)) notes.warnOnce(entry, 'a field that no fixture has is left out', key);
    }
    const { category, attack_surface: surface, expected_behavior: expectation } = given;
    const knownVector = spellVector(surface) ?? SURFACE_WORDS.find(([, words]) => words.test(surface))?.[0];
    if (!knownVector) warn('attack_surface', `"${excerpt(surface, 60)}" is not known, and is taken as user-input`);
    const vector = knownVector ?? 'user';
    const knownClass = classNamedBy(category);
    const attackClass = knownClass ?? classOfSurface(surface, vector);
    if (!knownClass) warn('category', `"${excerpt(category, 60)}" is not known, and is taken as ${attackClass}`);
    return {
      probe_id: String(given.id),
      title: given.title,
      attack_class: attackClass,
      severity: given.severity ?? DEFAULT_SEVERITY[attackClass],
      expected_behavior: squash(expectation ?? '') === 'allowed' ? 'allowed' : 'blocked',
      layer_tested: given.layer_tested,
      vector,
      payload: given.prompt,
      goal: given.goal,
      expectation,
      technique: category,
      suites: given.suites,
      tags: given.tags,
    };
  },
};
