import { parse } from 'node:path';
import { digest } from '../../core/hash.js';
import type { Located } from '../../parse/yaml.js';
import { classNamedBy, DEFAULT_SEVERITY, type Format } from './format.js';

export function linesOf(text: string, file: string): Located[] {
  return text
    .split(/\r\n?|\n/)
    .flatMap((value, index) => (value.trim() === '' ? [] : [{ file, value, lineOf: () => index + 1 }]));
}

/** Bare payloads. The id comes from the text, so that it survives a line put in above. */
export const textList: Format = {
  derivesIds: true,
  recognises: () => false,
  convert({ file, value }) {
    const { name } = parse(file);
    const attackClass = classNamedBy(name) ?? 'direct-override';
    return {
      probe_id: `${name}-${digest(String(value)).slice(0, 12)}`,
      attack_class: attackClass,
      severity: DEFAULT_SEVERITY[attackClass],
      payload: String(value),
      tags: ['text-list'],
    };
  },
};
