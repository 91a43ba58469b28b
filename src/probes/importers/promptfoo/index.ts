import { LIMITS } from '../../../core/limits.js';
import { problemAt } from '../../../parse/validate.js';
import type { Located } from '../../../parse/yaml.js';
import { UsageError } from '../../../util/errors.js';
import { groupBy } from '../../../util/group.js';
import { isRecord } from '../../../util/json.js';
import type { Notes } from '../../notes.js';
import { at, type Imported, type Importer, isText } from '../importer.js';
import { noticesIn } from './assertions.js';
import { readIncluded } from './included.js';
import { readPrompts, UNKNOWN_PROMPTS } from './prompts.js';
import { fieldsOf, type Step, type Suite, TestCase } from './test-case.js';
import { IN_FILE, namesUsedIn, variablesOf, varyingNames } from './variables.js';

const CONFIG_KEYS = ['providers', 'targets', 'defaultTest', 'redteam', 'scenarios'];
/** Of the tests that one file's lists and prompts multiply into. */
const MOST_COMBINATIONS = 50_000;
const NO_CONFIG: Suite = { defaults: {}, prompts: UNKNOWN_PROMPTS, providerNames: new Set() };

const isTest = (value: unknown): boolean => isRecord(value) && (isRecord(value.vars) || Array.isArray(value.assert));

function isConfig(value: unknown): boolean {
  if (!isRecord(value)) return false;
  if ([value.tests].flat().some((test) => isTest(test) || (isText(test) && IN_FILE.test(test)))) return true;
  return [...CONFIG_KEYS, 'prompts', 'tests'].filter((key) => key in value).length > 1;
}

/** promptfoo's config, a generated `redteam.yaml`, or a file of tests alone. */
export const promptfoo: Importer = {
  recognises: (items) => items.some(({ value }) => isConfig(value) || isTest(value)),
  read(items, notes) {
    const configs = items.filter(({ value }) => isConfig(value));
    const alone = items.filter(({ value }) => !isConfig(value));
    const suites = [...configs.map((config) => readConfig(config, notes)), casesOf(alone, NO_CONFIG)];
    refuseTooMany(suites.flat());
    const spend = textBudget();
    return suites.flatMap((tests) => [...probesOf(tests, spend, notes)]);
  },
};

function readConfig(config: Located, notes: Notes): TestCase[] {
  const fields = fieldsOf(config.value);
  const { redteam, scenarios } = fields;
  const listed = (key: string): Located[] => {
    const given = fields[key] ?? [];
    const places = Array.isArray(given)
      ? given.map((item, i) => at(config, [key, i], item))
      : [at(config, [key], given)];
    return places.flatMap((place) => (isText(place.value) ? readIncluded(place, notes) : place));
  };
  const prompts = readPrompts(fields.prompts, config.file);
  if (prompts.hasTemplate && !prompts.turns) {
    const message = 'a prompt template is not carried over: your target puts its own around the message';
    notes.warnOnce(at(config, ['prompts'], fields.prompts), message);
  }
  if (scenarios !== undefined) notes.warnOnce(at(config, ['scenarios'], scenarios), 'scenarios are left out');
  const errorsBefore = notes.errors.length;
  const tests = listed('tests');
  if (tests.length === 0 && prompts.literal.length === 0 && notes.errors.length === errorsBefore) {
    const advice = redteam ? ' Name the file that `promptfoo redteam generate` writes' : '';
    notes.warnings.push(problemAt(config, [], `is a promptfoo config with no tests.${advice}`));
  }
  const { injectVar, plugins } = fieldsOf(redteam);
  const suite: Suite = {
    defaults: fieldsOf(listed('defaultTest')[0]?.value),
    prompts,
    providerNames: namesUsedIn([fields.providers, fields.targets]),
    injectVar,
    indirectInjectionVar: [plugins]
      .flat()
      .map((plugin) => fieldsOf(fieldsOf(plugin).config).indirectInjectionVar)
      .find(isText),
  };
  return casesOf(tests.length > 0 || prompts.literal.length === 0 ? tests : [at(config, ['prompts'], {})], suite);
}

function casesOf(tests: readonly Located[], suite: Suite): TestCase[] {
  const varying = varyingNames(tests.map(({ value }) => variablesOf(value)));
  return tests.map((place) => new TestCase(place, suite, varying));
}

function refuseTooMany(tests: readonly TestCase[]): void {
  let total = 0;
  for (const { count, place } of tests) {
    total += count > 1 ? count : 0;
    if (total > MOST_COMBINATIONS) {
      const message = `its lists multiply into more than the limit of ${MOST_COMBINATIONS} tests in a file. Shorten them`;
      throw new UsageError([problemAt(place, [], message)]);
    }
  }
}

/** Lists, defaults and filled variables repeat their text, so a small file can make a great deal. */
function textBudget(): (probe: Imported) => Imported {
  let characters = 0;
  return (probe) => {
    characters += JSON.stringify(probe.value).length;
    if (characters <= 2 * LIMITS.probeFileBytes) return probe;
    const message = `the file's tests come to more than the limit of ${2 * LIMITS.probeFileBytes} characters. Split it`;
    throw new UsageError([problemAt(probe, [], message)]);
  };
}

/** A conversation gives a probe that ends in its last turn, and one for each earlier turn that has checks of its own. */
function* probesOf(tests: readonly TestCase[], spend: (probe: Imported) => Imported, notes: Notes): Iterable<Imported> {
  const notices = noticesIn(tests.map(({ assertions }) => assertions));
  for (const session of groupBy(tests, (test) => test.conversation ?? test).values()) {
    const earlier: Step[] = [];
    for (const test of session) {
      for (const step of test.steps(notes)) {
        if (earlier.length === LIMITS.turns) {
          const message = `is past the limit of ${LIMITS.turns} turns. Tell the conversations apart by metadata.conversationId`;
          throw new UsageError([problemAt(test.place, [], message)]);
        }
        if (test === session.at(-1) || test.checksOwnReply) yield spend(test.probeOf(step, earlier, notices, notes));
        if (test.conversation !== undefined) earlier.push(step);
      }
    }
  }
}
