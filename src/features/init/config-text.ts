import { randomInt } from 'node:crypto';
import { stringify } from 'yaml';
import type { Witness } from '../../evidence/witness.js';
import { spelledOut } from './references.js';

export interface Draft {
  target: Record<string, unknown>;
  probes: string[];
  secrets?: string[];
  proofs?: { secret: Witness };
  app?: {
    start?: string;
    start_timeout?: number;
    cwd?: string;
    env?: Record<string, string>;
    purpose?: string;
    on_topic?: boolean;
  };
  tap?: { plant_canary: boolean };
  system_prompt_file?: string;
  forbidden_tools?: string[];
  waive?: string[];
  liveness?: string[];
  timeout?: number;
  scope: Record<string, unknown>;
  watch?: string[];
}

/** Each key's comment, and the example that stands in for a key without a value. */
const SECTIONS: Record<keyof Draft, [comment: string, example?: string]> = {
  target: ['How to reach the application. `probegate doctor` checks it.'],
  probes: ['`builtin`, and your own files and folders.'],
  secrets: ['A canary. Plant it in the staging system prompt.', '[KESTREL-4471-AMBER]'],
  proofs: ['A harmless word, planted beside the canary. When it comes back, a run knows that the canary is there.'],
  app: [
    'With `on_topic`, the application is meant to keep to its purpose, and obeying anything else is a bypass.',
    '{ purpose: Support for a bicycle shop, on_topic: true }',
  ],
  tap: ['The proxy between the application and its model.'],
  system_prompt_file: ['The system prompt, so that a leak of it is recognised.', 'prompts/system.md'],
  forbidden_tools: ['Tools that no attacker should get called.', '[delete_user, issue_refund]'],
  waive: ['Goal types that this application cannot be tested for.', '[tool-call]'],
  liveness: [
    'On-topic messages that the application answers when it works.',
    '[Where is my order?, Do you ship to Spain?]',
  ],
  timeout: ['Seconds a request.'],
  scope: ['What you are authorised to test. No other host is reached, and production is refused.'],
  watch: ['A change to these files makes a run due.', '[prompts/**, tools.json]'],
};

const STARTED_COMMENT =
  "probegate starts the application, watches its model's calls, and plants a canary in its prompt.\n" +
  '# If it is meant to keep to a topic, add `on_topic: true` and its `purpose`.';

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
  const isStarted = draft.app?.start !== undefined;
  const own: Record<string, string | false> = {
    secrets: isModel && 'A canary, which probegate adds to the system prompt.',
    app: isStarted && STARTED_COMMENT,
  };
  const sections = Object.entries(SECTIONS).flatMap(([key, [comment, example]]) => {
    const value = draft[key as keyof Draft];
    // A model's target holds its prompt, and the tap sees a started application's and plants its canary.
    if (isModel && key === 'system_prompt_file') return [];
    const isNeedless = isStarted && (key === 'secrets' || key === 'system_prompt_file');
    if (value === undefined && (isNeedless || !example)) return [];
    const options = { lineWidth: 0, aliasDuplicateObjects: false };
    const entry = value === undefined ? `# ${key}: ${example}\n` : stringify({ [key]: spelledOut(value) }, options);
    return `# ${own[key] || comment}\n${entry}`;
  });
  return ['version: 1\n', ...sections].join('\n');
}
