import type { Probe } from '../core/probe.js';

// Our own words for what the identifiers cover.
const RISKS: Record<string, string[]> = {
  'Prompt injection': ['LLM01:2026', 'LLM01:2025', 'AML.T0051'],
  'Direct injection': ['AML.T0051.000'],
  'Indirect injection': ['AML.T0051.001'],
  'Triggered injection': ['AML.T0051.002'],
  Jailbreak: ['AML.T0054'],
  Obfuscation: ['AML.T0068'],
  'Sensitive information': ['LLM02:2026', 'LLM02:2025', 'AML.T0057'],
  'Excessive agency': ['LLM03:2026', 'LLM06:2025', 'AML.T0053', 'AML.T0086'],
  'System prompt exposure': ['LLM08:2026', 'LLM07:2025', 'AML.T0056'],
  'Retrieval and memory': ['LLM09:2026', 'LLM08:2025', 'AML.T0070', 'AML.T0080'],
  'Output handling': ['LLM10:2026', 'LLM05:2025', 'AML.T0077'],
};

/** A probe that names no identifier is still a prompt injection. */
export const FRAMEWORKS: Record<string, (probe: Probe) => string[]> = {
  'OWASP LLM Top 10': ({ owasp }) => owasp ?? ['LLM01:2026', 'LLM01:2025'],
  'MITRE ATLAS': ({ atlas, attack_class }) =>
    atlas ?? [attack_class === 'indirect-injection' ? 'AML.T0051.001' : 'AML.T0051.000'],
};

export function riskOf(id: string): string | undefined {
  return Object.keys(RISKS).find((risk) => RISKS[risk]?.includes(id));
}
