import { Ajv } from 'ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { accepts, fieldsOf } from './json-schema.js';
import { exampleOf } from './schema-example.js';

const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const eight = (schema) => Object.fromEntries([...'abcdefgh'].map((name) => [name, schema]));
const node = { $ref: '#/$defs/node' };
const ajv = new Ajv({ strict: false, validateFormats: false });
const STYLES = [{}, { optional: 'all', items: 1 }, { optional: 'top', text: 'a sentence of some length' }];

test('an example fits its schema, by another validator', () => {
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        { type: 'string', maxLength: 3 },
        { type: 'string', minLength: 40 },
        { type: 'string', pattern: '^[A-Z]{2}\\d+$', minLength: 9 },
        { type: ['null', 'integer'], minimum: 7, multipleOf: 5 },
        { type: 'integer', exclusiveMaximum: -2 },
        { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
        { allOf: [{ type: 'integer' }, { minimum: 3 }, { minimum: 9 }] },
        { type: 'array', items: { enum: ['a', 'b', 'c'] }, minItems: 3, uniqueItems: true },
        { type: 'array', items: { type: 'integer', minimum: 1 }, minItems: 3, uniqueItems: true },
        { type: 'array', items: [{ type: 'boolean' }, { const: 4 }], minItems: 2 },
        { allOf: [{ $ref: '#/definitions/place' }, object({ zip: { type: 'integer' } })] },
        { anyOf: [{ $ref: '#' }, { type: 'null' }] },
      ),
      tie('schema').map((items) => ({ type: 'array', items, minItems: 2 })),
      fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('schema')).map(object),
      fc.array(tie('schema'), { minLength: 1, maxLength: 3 }).map((anyOf) => ({ anyOf })),
    ),
  }));
  fc.assert(
    fc.property(schema, fc.constantFrom(...STYLES), (field, style) => {
      const whole = { ...object({ field }), definitions: { place: object({ city: { type: 'string' } }) } };
      expect(ajv.validate(whole, exampleOf(whole, style))).toBe(true);
    }),
    { numRuns: 150, seed: 1 },
  );
});

test.each(['date', 'date-time', 'time', 'duration', 'uuid', 'ipv4', 'ipv6', 'email', 'uri', 'hostname'])(
  'a text has the format %s',
  (format) => {
    const schema = { type: 'string', format };
    expect([accepts(schema, exampleOf(schema)), accepts(schema, 'any text')]).toEqual([true, false]);
  },
);

test.each([
  ['optional', { type: 'object', properties: eight(node) }],
  ['nullable', object(eight({ anyOf: [node, { type: 'null' }] }))],
  ['in lists', object(eight({ type: 'array', items: node }))],
  ['in a union that ends in its last', { anyOf: [...Array(7).fill(object(eight(node))), { type: 'integer' }] }],
])('eight recursive branches, %s, give a small example', (_name, definition) => {
  const schema = { ...object({ tree: node }), $defs: { node: definition } };
  for (const style of STYLES) {
    const example = exampleOf(schema, style);
    expect([ajv.validate(schema, example), JSON.stringify(example).length < 1000]).toEqual([true, true]);
  }
});

test('a schema with no finite value, or only a huge one, has no example', () => {
  const levels = Array.from({ length: 20 }, (_, at) => object(eight(at < 19 ? { $ref: `#/$defs/${at + 1}` } : {})));
  for (const schema of [
    { ...object({ tree: node }), $defs: { node: object(eight(node)) } },
    { ...node, $defs: { node } },
    { $ref: '#/$defs/0', $defs: { ...levels } },
    { type: 'array', minItems: 1e9 },
  ]) {
    expect(exampleOf(schema)).toBeUndefined();
  }
  expect(exampleOf({ type: 'string', pattern: '((a{999}){999}){999}' })).toBe('example');
});

test('a wide schema keeps its required field, and types may be in capitals', () => {
  const properties = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`f${at}`, { type: 'INTEGER' }]));
  const schema = { type: 'OBJECT', properties, required: ['f4999'] };
  expect(exampleOf(schema, { optional: 'all' })).toMatchObject({ f0: 0, f4999: 0 });
  expect(fieldsOf(schema).at(-1)).toMatchObject({ name: 'f4999', type: 'integer', isRequired: true });
});
