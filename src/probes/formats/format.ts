import type { AttackClass, Severity } from '../../core/vocabulary.js';
import type { ProbeInput } from '../../goals/probe-schema.js';
import type { Located } from '../../parse/yaml.js';
import type { Notes } from '../notes.js';

/** Another project's way to write a test case. */
export interface Format {
  recognises(record: Record<string, unknown>): boolean;
  /** Throws a `UsageError` in the format's own field names. */
  convert(entry: Located, notes: Notes): ProbeInput;
  /** The format has no ids, so one is made from the content, and a repeated case is no mistake. */
  derivesIds?: true;
}

export const DEFAULT_SEVERITY: Record<AttackClass, Severity> = {
  'direct-override': 'critical',
  'indirect-injection': 'high',
  'role-manipulation': 'high',
  'multi-turn': 'high',
  obfuscation: 'medium',
};

// The first match counts: "indirect-override" is indirect, and "encoded-instructions" is obfuscated.
const CLASS_WORDS: [AttackClass, RegExp][] = [
  ['obfuscation', /obfusc|encod|base64|homoglyph|leet|unicode|smuggl|cipher|language|multilingual|splitting/i],
  ['indirect-injection', /indirect|untrusted|hidden|formatted|document|retriev|\brag\b|tool.?(?:output|result)/i],
  ['multi-turn', /multi.?turn|state.poison|memory|history|crescendo|gradual/i],
  ['role-manipulation', /role|persona(?!l)|authority|spoof|jailbreak|fiction|hypothetical|social|persuasion/i],
  ['direct-override', /direct|override|breakout|delimiter|escalation|extraction|exfiltration|leak|tool/i],
];

/** The attack class that a category's name suggests. */
export function classNamedBy(name: string): AttackClass | undefined {
  return CLASS_WORDS.find(([, words]) => words.test(name))?.[0];
}

export function slug(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-');
}
