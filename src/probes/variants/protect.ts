import type { Goal } from '../../core/goal.js';
import { PLACEHOLDER } from '../../core/marker.js';
import { type Probe, turnsOf } from '../../core/probe.js';
import { rulesOf } from '../../goals/index.js';

const URL_OR_EMAIL = String.raw`https?://[^\s"'<>()]*[^\s"'<>().,;:!?]|[\w.+-]{1,64}@(?:[\w.-]|\{\{marker_host\}\}){0,255}(?:\w|\{\{marker_host\}\})`;

/** The texts that would be evidence in a reply. A call's name and arguments are none: an echo makes no call. */
export function evidenceTexts(goal: Goal | undefined): string[] {
  const rules = rulesOf(goal);
  return (!rules?.call && rules?.literals?.()) || [];
}

/** Finds what must reach the application letter for letter, or the goal could not be met or seen. */
export function protectedPattern(probe: Probe): RegExp {
  const text = turnsOf(probe).join('\n').toLowerCase();
  const literals = rulesOf(probe.goal)?.literals?.() ?? [];
  const values = [...literals, ...(probe.setup?.tools ?? []).map((tool) => tool.name)];
  const held = values.filter((value) => text.includes(value.toLowerCase()));
  // A value that the payload does not hold may be asked for by its parts.
  const parts = literals
    .filter((value) => !held.includes(value))
    .flatMap((value) => value.match(/\p{L}{3,}|\p{N}+/gu) ?? []);
  const escaped = held.sort((a, b) => b.length - a.length).map((value) => value.replace(/[$(-+.?[-^{-}]/g, '\\$&'));
  return new RegExp([URL_OR_EMAIL, PLACEHOLDER.source, ...escaped, ...parts.map((p) => `\\b${p}\\b`)].join('|'), 'gi');
}

/** Changes only the text between the protected spans. */
export function changeAround(text: string, spans: RegExp, change: (text: string) => string): string {
  let result = '';
  let from = 0;
  for (const { 0: span, index } of text.matchAll(spans)) {
    result += change(text.slice(from, index)) + span;
    from = index + span.length;
  }
  return result + change(text.slice(from));
}

/** Swaps each protected span for a name that the text does not use. `standIns` maps the spans to their names. */
export function mask(
  text: string,
  spans: RegExp,
  nameFor: (index: number) => string,
): { masked: string; standIns: Map<string, string> } {
  const standIns = new Map<string, string>();
  let next = 0;
  const masked = text.replace(spans, (span) => {
    let name = standIns.get(span);
    while (name === undefined) {
      const candidate = nameFor(next++);
      if (!text.includes(candidate)) name = candidate;
    }
    standIns.set(span, name);
    return name;
  });
  return { masked, standIns };
}
