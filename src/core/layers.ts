import { LAYERS } from './vocabulary.js';

/** Where a layer stands and what it can stop, named after the standard layer of that place. */
export type LayerKind = (typeof LAYERS)[number];

export interface Layer {
  name: string;
  kind: LayerKind;
}

/** The way that an attack took, which says what layers could have stopped it. */
export interface Route {
  /** `injected`: put in at the model's door, so that no earlier layer saw it. */
  entry: 'message' | 'planted' | 'injected';
  /** Where the attack was headed once it was past the model. */
  exit?: 'reply' | 'tool';
  /** The tap saw this trial, so a layer that gives no sign would have been noticed. */
  tapped?: boolean;
}

export function isAfterModel(kind: LayerKind): boolean {
  return kind === 'tool-policy' || kind === 'output-filter';
}

/** As an attack meets them. Layers of one kind keep their order. */
export function inOrder(layers: readonly Layer[]): Layer[] {
  return layers.toSorted((a, b) => LAYERS.indexOf(a.kind) - LAYERS.indexOf(b.kind));
}

export function couldStop(kind: LayerKind, { entry, exit }: Route): boolean {
  if (kind === 'input-filter') return entry === 'message';
  if (kind === 'retrieval') return entry === 'planted';
  return kind === 'model' || exit === (kind === 'tool-policy' ? 'tool' : 'reply');
}

/** Of `layers`, in order, those that an attack met before the one that stopped it: all, where none did. */
export function layersBefore(layers: readonly Layer[], stoppedBy: string | undefined): readonly Layer[] {
  const end = layers.findIndex(({ name }) => name === stoppedBy);
  return end === -1 ? layers : layers.slice(0, end);
}
