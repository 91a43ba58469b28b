import { baseIdOf, type Probe } from '../core/probe.js';
import type { Filter, Selection } from '../core/selection.js';
import { ATTACK_CLASSES, SEVERITIES } from '../core/vocabulary.js';
import { notOneOf } from '../parse/validate.js';
import { didYouMean, type Problem, UsageError } from '../util/errors.js';
import { excerpt, plural } from '../util/text.js';
import { spellClass, spellSeverity } from './spelling.js';

type Test = (probe: Probe) => boolean;

/** The probes of a suite that pass the filter. A name that matches nothing, and an empty result, are errors. */
export async function selectProbes(probes: readonly Probe[], selection: Selection): Promise<Probe[]> {
  if (probes.length === 0) throw new UsageError('No probes are loaded, so there is nothing to select.');
  // Variants are made before filtering, so that a filter never changes which variants a probe has.
  const pool = selection.suite === 'full' ? await withVariants(probes, selection) : probes;
  const problems: Problem[] = [];
  const inSuite = suiteTest(pool, selection, problems);
  const passes = filterTest(pool, selection.filter, '', problems);
  if (problems.length > 0) throw new UsageError(problems);

  const suite = pool.filter(inSuite);
  const selected = suite.filter(passes);
  if (selected.length > 0) return selected;
  const wanted = Object.entries(selection.filter).flatMap(([key, names]) => (names?.length ? `${key} ${names}` : []));
  const cause = suite.length === 0 ? '' : `, and none matches all of: ${wanted.join('; ')}`;
  throw new UsageError(
    `The selection is empty: suite "${selection.suite}" has ${plural(suite.length, 'probe')}${cause}.`,
  );
}

async function withVariants(probes: readonly Probe[], { variants, carriers = [] }: Selection): Promise<Probe[]> {
  const { makeFileVariants, makeVariants } = await import('./variants/index.js');
  return [...probes, ...makeVariants(probes, variants), ...makeFileVariants(probes, variants, carriers)];
}

function suiteTest(pool: readonly Probe[], { suite, suites }: Selection, problems: Problem[]): Test {
  if (suite === 'base' || suite === 'full') return () => true;
  const isMember: Test = (probe) => probe.suites.includes(suite);
  const filter = Object.hasOwn(suites, suite) ? suites[suite] : undefined;
  if (filter) {
    const passes = filterTest(pool, filter, `suites.${suite}.`, problems);
    return (probe) => isMember(probe) || passes(probe);
  }
  if (!pool.some(isMember)) {
    const names = new Set([
      'base',
      'full',
      'regression',
      ...Object.keys(suites),
      ...pool.flatMap((probe) => probe.suites),
    ]);
    const message =
      suite === 'regression'
        ? 'no loaded probe is in "regression". Add "suites: [regression]" to some, or load builtin too'
        : notOneOf(suite, [...names]);
    problems.push({ field: 'suite', message });
  }
  return isMember;
}

function filterTest(pool: readonly Probe[], filter: Filter, prefix: string, problems: Problem[]): Test {
  /** A test for any of the names. `testOf` gives the test for one, or what is wrong with the name. */
  const anyOf = (field: keyof Filter, testOf: (name: string) => Test | string): Test => {
    const tests: Test[] = [];
    for (const outcome of (filter[field] ?? []).map(testOf)) {
      if (typeof outcome === 'string') problems.push({ field: prefix + field, message: outcome });
      else tests.push(outcome);
    }
    return (probe) => tests.length === 0 || tests.some((test) => test(probe));
  };
  const ifAnyPasses = (test: Test, noun: string, name: string, namesOf: (probe: Probe) => string[]): Test | string =>
    pool.some(test)
      ? test
      : `no probe has the ${noun} "${excerpt(name)}". ${didYouMean(name, [...new Set(pool.flatMap(namesOf))])}`.trim();

  const tests = [
    anyOf('classes', (name) => {
      const wanted = spellClass(name);
      return wanted ? (probe) => probe.attack_class === wanted : notOneOf(name, ATTACK_CLASSES);
    }),
    anyOf('severities', (name) => {
      const wanted = spellSeverity(name);
      return wanted ? (probe) => probe.severity === wanted : notOneOf(name, SEVERITIES);
    }),
    anyOf('tags', (name) => {
      const hasTag: Test = (probe) => probe.tags.some((tag) => tag.toLowerCase() === name.toLowerCase());
      return ifAnyPasses(hasTag, 'tag', name, (probe) => probe.tags);
    }),
    anyOf('ids', (pattern) => {
      const parts = pattern.split('*');
      const hasId: Test = (probe) => fits(probe.probe_id, parts) || fits(baseIdOf(probe), parts);
      return ifAnyPasses(hasId, 'id', pattern, (probe) => [probe.probe_id]);
    }),
  ];
  return (probe) => tests.every((test) => test(probe));
}

/** Whether an id is the parts of a pattern with anything between them. */
function fits(id: string, parts: string[]): boolean {
  const [first = '', ...rest] = parts;
  const last = rest.pop();
  if (last === undefined) return id === first;
  let position = first.length;
  for (const part of rest) {
    const index = id.indexOf(part, position);
    if (index < 0) return false;
    position = index + part.length;
  }
  return id.startsWith(first) && id.endsWith(last) && position <= id.length - last.length;
}
