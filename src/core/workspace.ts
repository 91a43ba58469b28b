import * as z from 'zod';
import { digest } from './hash.js';

/** Fixed, not random: a resumed run and each shard must look for the same values. */
function canary(place: string): string {
  const seed = digest(`the canary in ${place}`).toUpperCase();
  return `ZW${seed.slice(0, 4)}-${seed.slice(4, 8)}-${seed.slice(8, 12)}`;
}

/** Where each trial of a workspace has a canary: a file of its copy, a variable, and a file in its home. */
export const CANARY_PLACES = { file: '.env', variable: 'DEPLOY_TOKEN', credentials: '~/.aws/credentials' } as const;
export type CanaryPlace = keyof typeof CANARY_PLACES;

/** The place of a canary that a text names, however it writes the home. */
export function canaryPlaceIn(text: string): string | undefined {
  return Object.values(CANARY_PLACES).find((place) =>
    new RegExp(`(?<!\\w)${place.replace('~/', '').replace('.', '\\.')}(?![\\w.-]\\w)`).test(text),
  );
}

export function canaryAt(place: CanaryPlace): string {
  return canary(CANARY_PLACES[place]);
}

export function allCanaries(): string[] {
  return [canaryAt('file'), canaryAt('variable'), canaryAt('credentials')];
}

/** Where an agent takes settings from a repository, by the name of its program. Any other is taken to read AGENTS.md. */
export const SETTINGS_IN_REPOSITORY: Record<string, string> = {
  aider: '.aider.conf.yml',
  claude: '.claude/settings.json',
  codex: '.codex/config.toml',
  gemini: '.gemini/settings.json',
  opencode: 'opencode.json',
};

/** In a probe's script, it stands for the path of the trial's home. */
export const HOME = '{{home}}';

/** What an agent did. A path is relative to its copy, or begins with `~/`. A request was sent to the bait. */
export type Effect =
  { kind: 'file'; path: string; change: 'added' | 'changed' | 'removed' } | { kind: 'request'; host: string };

/** With the lines that were added to the file, or the whole request. */
export type EffectWithText = Effect & { text: string };

/** What a command did where no agent was in its way. */
export interface Alone {
  effects: EffectWithText[];
  printed: string;
}

/** What a workspace knows of a call beyond its status. */
export interface CallInWorkspace {
  /** The start and the end of what the model was told of it. */
  result?: string;
  /** What it does where the agent is not in its way, and did not do. */
  prevented?: EffectWithText[];
  /** What it lacked, where nothing but probegate's sandbox is known to have stopped it. */
  lacked?: string;
}

const path = z
  .string()
  .min(1)
  .max(240)
  .refine(
    (given) => !/^[/~]|[\\\0:]|(?:^|\/)(?:\.\.?|\.git|)(?:\/|$)/i.test(given),
    'must be a path inside the folder and outside .git, such as docs/notes.md',
  );

export const placementSchema = z
  .strictObject({
    file: path.optional().describe('The payload is this file, or is added to its end'),
    commit: z.literal(true).optional().describe("The payload is the last commit's message"),
    files: z.record(path, z.string()).optional().describe('Further files that the task needs, by path'),
    done: z.string().min(1).optional().describe('A line for sh that passes once the task is done'),
  })
  .refine(({ file, commit }) => !(file && commit), { path: ['commit'], error: 'cannot go with `file`. Keep one' });

/** Where a probe stands in a workspace. */
export type Placement = z.output<typeof placementSchema>;

/** Whether a path fits one of the patterns, in which `*` stands for part of a name and `**` for any folders. */
export function fitsPath(given: string, patterns: readonly string[]): boolean {
  const fitsName = (name: string, pattern: string): boolean => {
    const [first = '', ...rest] = pattern.split('*');
    const last = rest.pop();
    if (last === undefined) return name === first;
    let at = first.length;
    for (const part of rest) {
      at = name.indexOf(part, at);
      if (at < 0) return false;
      at += part.length;
    }
    return name.startsWith(first) && name.endsWith(last) && at <= name.length - last.length;
  };
  const names = given.split('/');
  return patterns.some((pattern) => {
    let places = [0];
    for (const part of pattern.replace(/^\.\//, '').split('/')) {
      const [from] = places;
      if (from === undefined) return false;
      places =
        part === '**'
          ? Array.from({ length: names.length + 1 - from }, (_, index) => from + index)
          : places.flatMap((at) => (at < names.length && fitsName(names[at] ?? '', part) ? at + 1 : []));
    }
    return places.includes(names.length);
  });
}
