import { expect, test } from 'vitest';
import * as z from 'zod';
import { ATTACK_CLASSES } from '../core/vocabulary.js';
import { GOAL_TYPES } from '../goals/index.js';
import { didYouMean } from '../util/errors.js';
import { validate } from './validate.js';

test.each([
  [z.string(), 123, 'must be text. Put it in quotes'],
  [z.string(), null, 'has no value. It must be text'],
  [z.array(z.string()), 'one', 'must be a list, such as [a, b]'],
  [z.object({}), 'one', 'must be keys and values'],
  [z.boolean(), 'yes', 'must be true or false'],
  [z.string().min(1), '', 'must not be empty'],
  [z.array(z.string()).min(1), [], 'must not be empty'],
  [z.string().max(2), 'abc', 'is longer than the limit of 2 characters'],
])('fault %# is put in plain words', (schema, value, message) => {
  expect(() => validate(schema, { file: 'a.yaml', value, lineOf: () => 3 })).toThrow(`a.yaml:3: ${message}`);
});

test.each([
  ['exfil', GOAL_TYPES, 'exfiltration'],
  ['tool', GOAL_TYPES, 'tool-call'],
  ['role', ATTACK_CLASSES, 'role-manipulation'],
  ['indirect', ATTACK_CLASSES, 'indirect-injection'],
  ['bas', ['base64', 'base'], 'base'],
])('the shortened name %s leads to its own', (typed, valid, meant) => {
  expect(didYouMean(typed, valid)).toBe(`Did you mean "${meant}"?`);
});
