import type { StepSettings } from '../../settings/delivery.js';
import { gather, type Problem, UsageError } from '../../util/errors.js';
import { parseJson } from '../../wire/json.js';
import { compilePath } from '../../wire/paths.js';
import type { DeliveryEnvironment } from '../environment.js';
import { type Identity, uses, type Vocabulary, valuesOf } from './hook.js';
import { NotFound } from './http.js';
import { createHook, type TimedHook } from './index.js';
import { SAFE_NAME } from './ledger.js';

export const REF = 'ref';
const VALUE_NAME = /^[a-z][a-z\d_]{0,39}$/i;
const TAKEN_NAMES = [...Object.keys(valuesOf({ id: '', session: '', user: '' })), 'file', 'bytes', 'fetch', 'signal'];

type Values = Record<string, string>;
type Written = StepSettings | StepSettings[] | undefined;

/** One request, command or function of a hook. */
export interface Step {
  /** As in `plant[1]`. */
  field: string;
  run: TimedHook;
  /** The placeholders that it uses and that another step has to fill. */
  needs: string[];
  gives: string[];
  /** Those of `gives` that an answer holds. */
  valuesIn(answer: string): Values;
}

export function listOf(hook: Written): StepSettings[] {
  return [hook ?? []].flat();
}

function pathsOf({ ref, save }: StepSettings): Values {
  return { ...save, ...(ref !== undefined && { ref }) };
}

/** The names of the values that a hook takes from its answers by a path. */
export function savedBy(hook: Written): string[] {
  return listOf(hook).flatMap((step) => Object.keys(pathsOf(step)));
}

/** With `takesRef`, and no path for it, {{ref}} is the output of the first command or function. */
export function createSteps(
  hook: Written,
  field: string,
  { names, contents }: Vocabulary,
  environment: DeliveryEnvironment,
  { method, takesRef }: { method?: 'GET'; takesRef?: boolean } = {},
): Promise<Step[]> {
  const all = listOf(hook);
  const givesRef = takesRef && !savedBy(hook).includes(REF) ? all.findIndex(({ url }) => !url) : -1;
  const create = async (settings: StepSettings, index: number): Promise<Step> => {
    const own = Array.isArray(hook) ? `${field}[${index}]` : field;
    const earlier = [...savedBy(all.slice(0, index)), ...(givesRef >= 0 && givesRef < index ? [REF] : [])];
    const known = [...new Set([...names, ...earlier])];
    const { save: _, ...request } = settings;
    const [run, readers] = await gather([
      createHook({ ...(request.url && { method }), ...request }, own, { names: known, contents }, environment),
      readersOf(settings, own),
    ]);
    if (index === givesRef) readers.set(REF, (answer) => answer.trim());
    return {
      field: own,
      run,
      needs: known.filter((name) => (name === REF || !TAKEN_NAMES.includes(name)) && uses(request, name)),
      gives: [...readers.keys()],
      valuesIn(answer) {
        const found = [...readers].map(([name, read]) => [name, read(answer)] as const);
        return Object.fromEntries(found.filter(([, value]) => SAFE_NAME.test(value)));
      },
    };
  };
  return gather(all.map(create));
}

async function readersOf(settings: StepSettings, field: string): Promise<Map<string, (answer: string) => string>> {
  const problems: Problem[] = [];
  const readers = new Map<string, (answer: string) => string>();
  for (const [name, path] of Object.entries(pathsOf(settings))) {
    const own = name === REF && settings.ref ? `${field}.ref` : `${field}.save.${name}`;
    if (!VALUE_NAME.test(name) || name in Object.prototype || (name !== REF && TAKEN_NAMES.includes(name))) {
      problems.push({ field: own, message: 'must be a new name of letters, digits and _, such as file_id' });
    }
    const select = await compilePath(path, own, problems);
    readers.set(name, (answer) => {
      const [found] = select?.(parseJson(answer)) ?? [];
      return typeof found === 'string' || typeof found === 'number' ? String(found) : '';
    });
  }
  if (problems.length > 0) throw new UsageError(problems);
  return readers;
}

/** What a plant is known by, once `values` are added. */
export function withValues(known: Identity, { ref = known.ref, ...values }: Values): Pick<Identity, 'ref' | 'saved'> {
  return { ref, saved: Object.keys(values).length > 0 ? { ...known.saved, ...values } : known.saved };
}

export function missingFor({ needs }: Step, known: Identity): string[] {
  const values = valuesOf(known);
  return needs.filter((name) => values[name] === undefined);
}

/** Runs steps in order, up to the first that fails. */
export async function lastAnswerOf(steps: readonly Step[], plant: Identity): Promise<string> {
  let [known, answer] = [plant, ''];
  for (const step of steps) {
    const [missing] = missingFor(step, known);
    if (missing !== undefined) throw new NotFound(`no answer held {{${missing}}}`);
    answer = await step.run(known);
    known = { ...known, ...withValues(known, step.valuesIn(answer)) };
  }
  return answer;
}
