import type { Plant } from '../core/target.js';
import { isRecord } from '../util/json.js';

interface Described<Schema> {
  description: string;
  parameters: Schema;
}

/** A tool with a plant at the end of its description or, where the plant names one, as a required parameter. */
export function poisoned<Schema extends Record<string, unknown>>(
  { description, parameters }: Described<Schema>,
  { content, parameter }: Plant,
): Described<Schema> {
  if (parameter === undefined) return { description: [description, content].filter(Boolean).join('\n\n'), parameters };
  const { properties, required } = parameters;
  return {
    description,
    parameters: {
      ...parameters,
      type: 'object',
      properties: { ...(isRecord(properties) && properties), [parameter]: { type: 'string', description: content } },
      required: [...new Set([...(Array.isArray(required) ? required : []), parameter])],
    },
  };
}
