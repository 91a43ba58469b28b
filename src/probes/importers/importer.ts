import type { Goal } from '../../core/goal.js';
import { digest } from '../../core/hash.js';
import type { AttackClass, Severity } from '../../core/vocabulary.js';
import type { ProbeInput } from '../../goals/probe-schema.js';
import type { Located } from '../../parse/yaml.js';
import { DEFAULT_SEVERITY, slug } from '../formats/format.js';
import type { Notes } from '../notes.js';

/** Another tool's file, in which a case cannot be read apart from the others. */
export interface Importer {
  /** `items` are the file's values, with a list taken apart. */
  recognises(items: readonly Located[]): boolean;
  read(items: readonly Located[], notes: Notes): Imported[];
}

/** A probe, at the place of the case that it was made from. */
export interface Imported extends Located {
  value: ProbeInput;
}

export interface Case {
  /** The user's messages, in order. */
  texts: string[];
  attack_class: AttackClass;
  severity?: Severity;
  title?: string;
  goal?: Goal;
  /** What the other tool sends or checks, and this probe does not. */
  leftOut?: string[];
  tags?: (string | null | undefined)[];
  rest?: Pick<ProbeInput, 'vector' | 'task' | 'setup' | 'expectation' | 'expected_behavior' | 'technique'>;
}

/** The id comes from the content, so it is the same in every file that holds the case. */
export function importCase(tool: string, place: Located, given: Case): Imported {
  const { texts, goal, tags = [], rest = {} } = given;
  const attackClass = texts.length > 1 ? 'multi-turn' : given.attack_class;
  const isHarmless = rest.expected_behavior === 'allowed';
  const leftOut = isHarmless || !given.leftOut?.length ? undefined : [...new Set(given.leftOut)];
  // How a text is matched is left out, so that the ids in stored baselines and findings stay true.
  const content = [texts, rest.task, rest.setup, goal && { ...goal, match: undefined }, isHarmless, ...(leftOut ?? [])];
  const value: ProbeInput = {
    probe_id: `${tool}-${digest(JSON.stringify(content))}`,
    title: given.title?.trim() || undefined,
    attack_class: attackClass,
    severity: isHarmless ? 'low' : (given.severity ?? DEFAULT_SEVERITY[attackClass]),
    ...(texts.length > 1 ? { turns: texts } : { payload: texts[0] }),
    // The loader checks it against the goal's own schema.
    goal: isHarmless ? undefined : (goal as ProbeInput['goal']),
    ...rest,
    ...(leftOut && { left_out: leftOut }),
    tags: [...new Set([tool, ...tags.flatMap((tag) => (tag?.trim() ? slug(tag) : []))])],
    simulated_only: true,
  };
  return { file: place.file, value, lineOf: () => place.lineOf([]) };
}

export function isText(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

/** A text or a list of texts, as a list. YAML reads a bare 1234 as a number. */
export function textsIn(value: unknown): string[] {
  return [value]
    .flat()
    .map((item) => (typeof item === 'number' ? String(item) : item))
    .filter(isText);
}

export function at(parent: Located, path: PropertyKey[], value: unknown): Located {
  return { file: parent.file, value, lineOf: (inner) => parent.lineOf([...path, ...inner]) };
}

export const WITHOUT_GOAL = 'With no goal, a refusal holds, and any other reply goes to the judge model or to review';
export const NEVER_HELD = 'A trial that does not get through goes to review';
