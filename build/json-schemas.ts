import * as z from 'zod';
import { configSchema } from '../src/config/schema.js';
import { GOAL_TYPES } from '../src/goals/index.js';
import { probeSchema } from '../src/goals/probe-schema.js';
import { probeListSchema } from '../src/probes/read.js';
import { LIST_FIELDS } from '../src/probes/spelling.js';
import { toolListSettings } from '../src/settings/tool-list.js';

type JsonSchema = z.core.JSONSchema.BaseSchema;

// Draft 7 is the newest that every editor reads.
const AS_TYPED = { io: 'input', target: 'draft-7', unrepresentable: 'any' } as const;
const HOLDS_VARIABLE = String.raw`\$\{[A-Za-z_]\w*(:-[^}]*)?\}`;
const A_VARIABLE = `\${NAME}`;

/** The published schemas, by file name. */
export function jsonSchemas(): Record<string, JsonSchema> {
  return { 'config.schema.json': configJsonSchema(), 'probes.schema.json': probesJsonSchema() };
}

function configJsonSchema(): JsonSchema {
  const { properties = {}, ...schema } = z.toJSONSchema(configSchema, { ...AS_TYPED, override: widen });
  // A key whose entries are all commented out means its default.
  const nullable = Object.entries(properties).map(([key, value]) => [key, either(value, { type: 'null' })]);
  return { ...schema, title: 'probegate config', properties: Object.fromEntries(nullable) };
}

function widen(visited: { zodSchema: z.core.$ZodType; jsonSchema: JsonSchema; path: (string | number)[] }): void {
  const { zodSchema, jsonSchema, path } = visited;
  const alsoTake = (other: JsonSchema): void => {
    const widened = either({ ...jsonSchema }, other);
    for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
    Object.assign(jsonSchema, widened);
  };
  // zod leaves out the default of a value that it transforms, such as a number that may be typed as text.
  const fallback = zodSchema instanceof z.ZodDefault ? zodSchema.def.defaultValue : undefined;
  if (typeof fallback === 'number' || typeof fallback === 'boolean') jsonSchema.default = fallback;
  // Where other spellings are first turned into ours, ours is only a suggestion.
  if (zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform) {
    if (zodSchema.out === toolListSettings.out)
      alsoTake({ anyOf: [{ type: 'array', items: { type: 'object' } }, { type: 'object' }] });
    else alsoTake({ type: zodSchema.out instanceof z.ZodObject ? 'object' : 'string' });
    return;
  }
  // Any text may hold `${NAME}`, but for a constant, such as the `type` by which an editor knows which keys to offer.
  const { type, pattern = '', enum: values } = jsonSchema;
  const refusesVariable = type === 'string' && (values !== undefined || !new RegExp(pattern).test(A_VARIABLE));
  if (refusesVariable && !path.includes('propertyNames')) alsoTake({ type: 'string', pattern: HOLDS_VARIABLE });
}

function either(schema: JsonSchema | boolean, other: JsonSchema): JsonSchema {
  const { description, default: fallback, ...rest } = Object(schema) as JsonSchema;
  return { description, default: fallback, anyOf: [rest, other] };
}

function probesJsonSchema(): JsonSchema {
  const { $schema, definitions, properties = {}, ...fields } = z.toJSONSchema(probeSchema, AS_TYPED);
  const { $schema: _, ...list } = z.toJSONSchema(probeListSchema, AS_TYPED);
  const shortForms: Record<string, JsonSchema> = {
    ...Object.fromEntries(LIST_FIELDS.map((field) => [field, { type: 'string' }])),
    probe_id: { type: 'integer' },
    goal: { enum: [...GOAL_TYPES] },
  };
  for (const [field, form] of Object.entries(shortForms)) properties[field] = either(properties[field] ?? {}, form);
  const probe: JsonSchema = {
    ...fields,
    properties: {
      $schema: { type: 'string' },
      ...properties,
      source: { type: 'object', description: 'Where `probegate list` found it. Ignored' },
    },
    oneOf: [{ required: ['payload'] }, { required: ['turns'] }],
  };
  const one = { $ref: '#/definitions/probe' };
  const many: JsonSchema = { type: 'array', items: one };
  return {
    $schema,
    title: 'probegate probes',
    anyOf: [one, many, { ...list, properties: { ...list.properties, probes: many } }],
    definitions: { ...Object(definitions), probe },
  };
}
