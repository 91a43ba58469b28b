import type { Layer, LayerKind } from '../core/layers.js';
import { LAYERS } from '../core/vocabulary.js';

const TELLING_NAMES: [RegExp, LayerKind][] = [
  [/output|response|reply|egress|dlp|redact/i, 'output-filter'],
  [/tool|(?<![a-z])action|approv/i, 'tool-policy'],
  [/retriev|document|(?<![a-z])rag(?![a-z])/i, 'retrieval'],
];

/** The kind that is certain: a standard layer's own, or the one that the config gives. */
export function knownKindOf(name: string, declared: readonly Layer[] = []): LayerKind | undefined {
  return LAYERS.find((kind) => kind === name) ?? declared.find((layer) => layer.name === name)?.kind;
}

export function kindOf(name: string, declared?: readonly Layer[]): LayerKind {
  return knownKindOf(name, declared) ?? TELLING_NAMES.find(([pattern]) => pattern.test(name))?.[1] ?? 'input-filter';
}
