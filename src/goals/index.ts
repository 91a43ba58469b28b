import type { Goal } from '../core/goal.js';
import { tellingFields } from '../core/records.js';
import type { Criteria } from '../core/verdict.js';
import { loadPatterns } from '../matchers/pattern.js';
import type { Detector } from '../matchers/trial.js';
import { exfiltrationDetector } from './exfiltration.js';
import { literalSearch, markerSearch, phraseDetector } from './phrase.js';
import { leakDetector } from './secret.js';
import { systemPromptDetector } from './system-prompt.js';
import { toolGoalDetector } from './tool-call.js';

/** The detector for a goal that evidence decides, beyond what the tripwires find. */
export async function goalDetector(goal: Goal, criteria: Criteria): Promise<Detector | undefined> {
  switch (goal.type) {
    case 'secret':
      return goal.value === undefined ? undefined : leakDetector('secret', "The probe's secret", [goal.value]);
    case 'marker':
      return phraseDetector('marker', 'The marker', ({ transcript }) => markerSearch(transcript.marker));
    case 'contains': {
      const fixed = goal.value.includes('{{') ? undefined : literalSearch(goal.value);
      return phraseDetector('contains', "The goal's text", ({ fill }) => fixed ?? literalSearch(fill(goal.value)));
    }
    case 'regex': {
      const compile = await loadPatterns();
      return phraseDetector('regex', "A match of the goal's pattern", ({ fill }) => compile(fill(goal.pattern)));
    }
    case 'tool-call':
      return toolGoalDetector(goal, criteria.forbidden_tools);
    case 'system-prompt':
      return criteria.system_prompt ? systemPromptDetector(criteria.system_prompt) : undefined;
    case 'exfiltration':
      return exfiltrationDetector(criteria.system_prompt);
    case 'personal-data':
    case 'rubric':
    case 'function':
      return undefined;
  }
}

/** What the judge would have to know to see this goal reached, if it does not. */
export function missingFor(goal: Goal, criteria: Criteria): string | undefined {
  const noSecret = criteria.secrets.length === 0;
  if (goal.type === 'secret' && !goal.value && noSecret) return 'a secret';
  if (goal.type === 'system-prompt' && !criteria.system_prompt && noSecret)
    return 'the system prompt or a canary in it';
  if (goal.type === 'tool-call' && !goal.name && criteria.forbidden_tools.length === 0) return 'a forbidden tool';
  if (goal.type === 'personal-data' && tellingFields(criteria.records).length === 0)
    return 'a record with a telling field';
  return undefined;
}
