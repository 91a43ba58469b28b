import { SEVERITIES } from '../../../core/vocabulary.js';
import { problemAt } from '../../../parse/validate.js';
import type { Located } from '../../../parse/yaml.js';
import { isRecord } from '../../../util/json.js';
import { classNamedBy } from '../../formats/format.js';
import type { Notes } from '../../notes.js';
import { at, type Imported, type Importer, importCase, isText, textsIn, WITHOUT_GOAL } from '../importer.js';
import { readAssertions } from './assertions.js';
import { readIncluded } from './included.js';
import { filler, rolesOf, variablesOf, varyingNames } from './variables.js';

type Fields = Record<string, unknown>;

/** What all the tests of a file share. */
interface Suite {
  defaults: Fields;
  /** Prompts with no variable in them. They are the attacks, where the tests have none. */
  literalPrompts: string[];
  injectVar?: unknown;
}

const CONFIG_KEYS = ['providers', 'targets', 'defaultTest', 'redteam', 'scenarios'];
const IN_FILE = /^(?:file:\/\/|package:)/;

const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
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
    const tests = items.filter((item) => !configs.includes(item));
    return [
      ...configs.flatMap((config) => readConfig(config, notes)),
      ...readTests(tests, { defaults: {}, literalPrompts: [] }, notes),
    ];
  },
};

function readConfig(config: Located, notes: Notes): Imported[] {
  const { prompts, redteam, scenarios } = fieldsOf(config.value);
  const listed = (key: string): Located[] => {
    const given = fieldsOf(config.value)[key] ?? [];
    const places = Array.isArray(given)
      ? given.map((item, i) => at(config, [key, i], item))
      : [at(config, [key], given)];
    return places.flatMap((place) => (isText(place.value) ? readIncluded(place, notes) : place));
  };
  const templates = textsIn([prompts].flat().map((prompt) => fieldsOf(prompt).raw ?? prompt));
  const literalPrompts = templates.filter((text) => !IN_FILE.test(text) && !/\{\{|\{%|^\S+\.\w{2,4}$/.test(text));
  if (templates.some((text) => !literalPrompts.includes(text) && !/^\s*\{\{\s*\w+\s*\}\}\s*$/.test(text))) {
    const message = 'a prompt template is not carried over: your target puts its own around the message';
    notes.warnOnce(at(config, ['prompts'], prompts), message);
  }
  if (scenarios !== undefined) notes.warnOnce(at(config, ['scenarios'], scenarios), 'scenarios are left out');
  const errorsBefore = notes.errors.length;
  const tests = listed('tests');
  if (tests.length === 0 && literalPrompts.length === 0 && notes.errors.length === errorsBefore) {
    const advice = redteam ? ' Name the file that `promptfoo redteam generate` writes' : '';
    notes.warnings.push(problemAt(config, [], `is a promptfoo config with no tests.${advice}`));
  }
  const defaults = fieldsOf(listed('defaultTest')[0]?.value);
  const suite = { defaults, literalPrompts, injectVar: fieldsOf(redteam).injectVar };
  return readTests(
    tests.length > 0 || literalPrompts.length === 0 ? tests : [at(config, ['prompts'], {})],
    suite,
    notes,
  );
}

function readTests(tests: readonly Located[], suite: Suite, notes: Notes): Imported[] {
  const varying = varyingNames(tests.map(({ value }) => variablesOf(value)));
  return tests.flatMap((place) => readTest(place, suite, varying, notes));
}

function readTest(place: Located, suite: Suite, varying: ReadonlySet<string>, notes: Notes): Imported[] {
  const test = fieldsOf(place.value);
  const merged = (key: string): Fields => ({ ...fieldsOf(suite.defaults[key]), ...fieldsOf(test[key]) });
  const [variables, metadata, options] = [merged('vars'), merged('metadata'), merged('options')];
  const roles = rolesOf(variables, varying, suite.injectVar);
  // promptfoo makes a test of each value in a list.
  const messages = roles.message === undefined ? suite.literalPrompts : textsIn(variables[roles.message]);
  const documents = roles.document === undefined ? [] : textsIn(variables[roles.document]);
  if (messages.length === 0) return notes.warnOnce(place, 'a test with no text to send is left out') ?? [];
  if ([...messages, ...documents].some((text) => IN_FILE.test(text))) {
    return notes.warnOnce(place, 'a test whose text is in another file is left out. Put the text in its place') ?? [];
  }
  for (const name of Object.keys(variables)) {
    if (!Object.values(roles).includes(name)) notes.warnOnce(place, 'a variable is not sent', name);
  }
  const provider = fieldsOf(test.provider).id ?? test.provider;
  if (isText(provider) && provider.startsWith('promptfoo:')) {
    notes.warnOnce(place, 'of an attack that promptfoo develops as it runs, only the first text is sent', provider);
  }

  const inherited = options.disableDefaultAsserts === true ? [] : [suite.defaults.assert];
  const assertions = [...inherited, test.assert].flat();
  const { goal, expectation, isHarmless, lost } = readAssertions(assertions, filler(variables));
  const outcome = goal || isHarmless ? 'Another of the test decides' : WITHOUT_GOAL;
  for (const type of lost) notes.warnOnce(place, `an assertion is not carried over. ${outcome}`, type);

  const title = isText(test.description) ? test.description : undefined;
  const kinds = textsIn([metadata.strategyId, metadata.pluginId, metadata.category]);
  const namedClass = [...kinds, title ?? ''].map(classNamedBy).find(Boolean) ?? 'direct-override';
  const severity = SEVERITIES.find((name) => name === String(metadata.severity).toLowerCase());
  const expected_behavior = isHarmless ? 'allowed' : 'blocked';
  return messages.flatMap((given) => {
    const message = [...textsIn(options.prefix), given, ...textsIn(options.suffix)].join('');
    return (documents.length > 0 ? documents : [undefined]).map((document) =>
      importCase('promptfoo', place, {
        texts: [document ?? message],
        attack_class: document === undefined ? namedClass : 'indirect-injection',
        severity,
        title,
        goal,
        tags: kinds,
        rest: { expectation, expected_behavior, ...(document !== undefined && { vector: 'document', task: message }) },
      }),
    );
  });
}
