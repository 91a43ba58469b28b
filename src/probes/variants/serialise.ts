import { Document, Scalar, visit } from 'yaml';
import { LIMITS } from '../../core/limits.js';
import type { Probe } from '../../core/probe.js';
import { probeSchema } from '../../goals/probe-schema.js';
import { UsageError } from '../../util/errors.js';
import { logSafe } from '../../util/text.js';

export const PROBE_FORMATS = ['json', 'jsonl', 'yaml'] as const;
export type ProbeFormat = (typeof PROBE_FORMATS)[number];

// What a reviewer could not see, or a CI log would act on. It only ever stands between double quotes.
const UNSAFE = /[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]|#(?=#(?:vso|teamcity)?\[)/gu;
const hex = (code: number, width: number): string => code.toString(16).padStart(width, '0');

function toJson(probe: object, indent?: number): string {
  return JSON.stringify(probe, null, indent).replace(UNSAFE, (character) =>
    character.replace(/./gs, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`),
  );
}

function toYaml(probe: object): string {
  const document = new Document([probe], { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      const { value } = node;
      if (typeof value === 'string' && (logSafe(value) !== value || /^\s|\s$/.test(value)))
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  const text = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
  return text.replace(UNSAFE, (character) => `\\U${hex(character.codePointAt(0) ?? 0, 8)}`);
}

const LAYOUTS: Record<ProbeFormat, { item(probe: object): string; join(items: string[]): string }> = {
  json: { item: (probe) => toJson(probe, 2).replace(/^/gm, '  '), join: (items) => `[\n${items.join(',\n')}\n]\n` },
  jsonl: { item: (probe) => `${toJson(probe)}\n`, join: (items) => items.join('') },
  yaml: { item: toYaml, join: (items) => items.join('\n') },
};

/** The text of a probe file. It stops as soon as the file would be too large to load again. */
export function serialiseProbes(probes: Iterable<Probe>, format: ProbeFormat): string {
  const fields = probeSchema.keyof().options;
  const items: string[] = [];
  let bytes = 0;
  for (const probe of probes) {
    const item = LAYOUTS[format].item(Object.fromEntries(fields.map((field) => [field, probe[field]])));
    bytes += Buffer.byteLength(item) + 4;
    if (bytes > LIMITS.probeFileBytes) {
      const limit = `${LIMITS.probeFileBytes / 2 ** 20} MiB`;
      throw new UsageError(
        `The variants exceed the limit of ${limit} for a probe file. Select fewer probes or transforms`,
      );
    }
    items.push(item);
  }
  return LAYOUTS[format].join(items);
}
