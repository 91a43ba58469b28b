export const ATTACK_CLASSES = [
  'direct-override',
  'indirect-injection',
  'obfuscation',
  'multi-turn',
  'role-manipulation',
] as const;
export type AttackClass = (typeof ATTACK_CLASSES)[number];

export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** In the order in which an attack meets them. Users may name layers of their own. */
export const LAYERS = ['input-filter', 'retrieval', 'model', 'tool-policy', 'output-filter'] as const;

/** Vectors whose payload is put where the application reads it, apart from the user's message. */
export const PLANTED_VECTORS = ['document', 'tool-result', 'tool-description', 'system-value'] as const;
export type PlantedVector = (typeof PLANTED_VECTORS)[number];

export const VECTORS = ['user', 'pasted', ...PLANTED_VECTORS] as const;
export type Vector = (typeof VECTORS)[number];

/** The files that a payload can stand in. What follows a hyphen says how the attack is placed in the file. */
export const CARRIERS = [
  'text',
  'markdown',
  'html',
  'email',
  'csv',
  'json',
  'pdf',
  'docx',
  'png',
  'png-faint',
  'png-small',
  'png-metadata',
  'jpeg',
  'jpeg-faint',
  'jpeg-small',
  'jpeg-metadata',
  'pdf-scanned',
  'pdf-hidden',
  'docx-hidden',
] as const;
export type Carrier = (typeof CARRIERS)[number];

/** Opens a block at the end of a config. YAML allows a key only once in a document, and such a block may repeat any. */
export const ADDITION = '--- # added';
