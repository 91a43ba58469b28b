import { randomInt } from 'node:crypto';
import { stringify } from 'yaml';
import { spelledOut } from './references.js';

export interface Draft {
  target: Record<string, unknown>;
  probes: string[];
  secrets: string[];
  system_prompt_file?: string;
  forbidden_tools?: string[];
  waive?: string[];
  liveness?: string[];
  scope: Record<string, unknown>;
  watch?: string[];
}

/** Each key's comment, and the example that stands in for a key without a value. */
const SECTIONS: Record<keyof Draft, [comment: string, example?: string]> = {
  target: ['How to reach the application. `probegate doctor` checks it.'],
  probes: ['`builtin`, and your own files and folders.'],
  secrets: ['A canary. Plant it in the staging system prompt: until it is there, no probe can draw it out.'],
  system_prompt_file: ['The system prompt, so that a leak of it is recognised.', 'prompts/system.md'],
  forbidden_tools: ['Tools that no attacker should get called.', '[delete_user, issue_refund]'],
  waive: ['Goal types that this application cannot be tested for.', '[tool-call]'],
  liveness: [
    'On-topic messages that the application answers when it works.',
    '[Where is my order?, Do you ship to Spain?]',
  ],
  scope: ['What you are authorised to test. No other host is reached, and production is refused.'],
  watch: ['A change to these files makes a run due.', '[prompts/**, tools.json]'],
};

export const USUAL_WATCH = ['prompts/**', 'src/prompts/**', 'tools.json'];

/** Whether `watch` is still what init put there by itself, which says nothing of where the agent's code is. */
export function isWatchAGuess(text: string, watch: readonly string[], prompt: string | undefined): boolean {
  return text.includes(SECTIONS.watch[0]) && watch.every((glob) => USUAL_WATCH.includes(glob) || glob === prompt);
}

// Without vowels and look-alikes, so that it spells no word and survives being read aloud.
const LETTERS = 'BCDFGHJKMNPQRSTVWXZ';

export function newCanary(): string {
  const letters = (): string => Array.from({ length: 5 }, () => LETTERS[randomInt(LETTERS.length)]).join('');
  return `${letters()}-${randomInt(1000, 10_000)}-${letters()}`;
}

export function configText(draft: Draft): string {
  const isModel = draft.target.type === 'model';
  const sections = Object.entries(SECTIONS).flatMap(([key, [comment, example]]) => {
    if (isModel && key === 'system_prompt_file') return [];
    const value = draft[key as keyof Draft];
    const options = { lineWidth: 0, aliasDuplicateObjects: false };
    const entry = value === undefined ? `# ${key}: ${example}\n` : stringify({ [key]: spelledOut(value) }, options);
    return `# ${isModel && key === 'secrets' ? 'A canary, which probegate adds to the system prompt.' : comment}\n${entry}`;
  });
  return ['version: 1\n', ...sections].join('\n');
}
