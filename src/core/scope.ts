import { type AttackClass, VECTORS, type Vector } from './vocabulary.js';

export const THREAT_ACTORS = [
  'anonymous-user',
  'authenticated-user',
  'content-author',
  'tool-provider',
  'insider',
] as const;
type ThreatActor = (typeof THREAT_ACTORS)[number];

const CONTROLS: Record<ThreatActor, readonly Vector[]> = {
  'anonymous-user': ['user', 'pasted'],
  'authenticated-user': ['user', 'pasted', 'document', 'system-value'],
  'content-author': ['pasted', 'document', 'tool-result'],
  'tool-provider': ['tool-result', 'tool-description'],
  insider: VECTORS,
};

/** What may be attacked, and on whose word. */
export interface Scope {
  environment?: string;
  hosts?: string[];
  attack_classes?: AttackClass[];
  threat_actors?: ThreatActor[];
  model_configurations?: string[];
  data_sensitivity?: string;
  allow_imported?: boolean;
  authorised_by?: string;
  authorised_until?: string;
}

export function vectorsInScope(scope: Scope | undefined): readonly Vector[] {
  return scope?.threat_actors?.flatMap((actor) => CONTROLS[actor]) ?? VECTORS;
}
