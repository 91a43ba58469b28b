import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { globSync } from 'tinyglobby';
import { repositoryRoot, slashed } from '../../app/repository.js';
import type { Config } from '../../config/load.js';
import { LIMITS } from '../../core/limits.js';
import { type Located, parseYaml } from '../../parse/yaml.js';
import { Notes } from '../../probes/notes.js';
import type { Check } from '../../report/input.js';
import { readText } from '../../util/files.js';
import { isRecord } from '../../util/json.js';
import { statOf } from '../../util/same-file.js';
import { excerpt } from '../../util/text.js';
import { invocationsIn } from '../ci/shell-gate.js';
import { gitlabSteps, type Step, workflowSteps } from '../ci/steps.js';

const WORKFLOWS = [
  '.github/workflows/*.{yml,yaml}',
  '.circleci/config.yml',
  '.buildkite/*.{yml,yaml}',
  '{azure,bitbucket}-pipelines.yml',
];
const GITLAB = '.gitlab-ci.yml';
const NARROWING_FLAGS = ['id', 'class', 'severity', 'tag'];

/** Why a run with these flags is no gate on the regression suite, or else what it runs. */
function checkOfFlags(flags: Record<string, unknown>): Check {
  const unmet = (evidence: string): Check => ({ met: false, evidence });
  if (flags['dry-run'] || flags.help || flags.h) return unmet('has only a dry run, which measures nothing');
  const narrowing = NARROWING_FLAGS.find((flag) => flags[flag] !== undefined);
  if (narrowing) return unmet(`runs only the probes that --${narrowing} selects`);
  if (/^(?:1(?:\.0*)?|100 ?%)$/.test(String(flags['fail-threshold'])))
    return unmet('has a limit of 100%, which no rate exceeds');
  const suite = String(flags.suite ?? 'base');
  if (suite === 'regression') return { met: true, evidence: 'runs the regression suite' };
  return suite === 'base' || suite === 'full'
    ? { met: true, evidence: `runs the ${suite} suite, which includes the regression suite` }
    : unmet(`runs the suite ${excerpt(suite, 60)}, which is not known to include the regression suite`);
}

/** The files of a repository, as far as they can be read. */
class Repository {
  readonly notes = new Notes();

  constructor(readonly root: string) {}

  text(...path: string[]): string | undefined {
    const file = join(this.root, ...path);
    return statOf(file)?.isFile() ? new Notes().attempt(() => readText(file, LIMITS.configBytes)) : undefined;
  }

  yaml(file: string): Located | undefined {
    return this.notes.attempt(() => parseYaml(this.text(file) ?? '', file).at(-1));
  }

  find(globs: readonly string[]): string[] {
    return globSync(globs, { cwd: this.root, dot: true, expandDirectories: false }).sort();
  }
}

function checksOf(
  { does, variables, folder = '.', obstacle }: Step,
  repository: Repository,
  configFolder: string,
): Check[] {
  const fill = (text: string): string =>
    text.replace(/\$\{\{\s*env\.(\w+)\s*\}\}|\$\{(\w+)\}|\$(\w+)/g, (whole, ...names: string[]) =>
      String(variables[names.slice(0, 3).find(Boolean) ?? ''] ?? whole),
    );
  const unless = (reason: string | undefined, check: Check): Check =>
    reason && check.met ? { met: false, evidence: reason } : check;
  if ('inputs' in does) {
    return [unless(obstacle, checkOfFlags({ ...does.inputs, suite: fill(String(does.inputs.suite ?? 'regression')) }))];
  }
  const inFolders = <Found>(read: (from: string) => Found | undefined): Found | undefined =>
    [folder, configFolder].map(read).find((found) => found !== undefined);
  const packageScript = (name: string): string | undefined =>
    inFolders((from) => {
      const manifest = repository.yaml(join(from, 'package.json'))?.value;
      const script = isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts[name] : undefined;
      return typeof script === 'string' ? script : undefined;
    });
  const scriptFile = (path: string): string | undefined => inFolders((from) => repository.text(from, path));
  // To a shell parser, a workflow's own expression is an error.
  const script = fill(does.script).replace(
    /\$\{\{\s*(.*?)\s*\}\}/g,
    (_whole, inner: string) => `$${inner.replace(/\W+/g, '_')}`,
  );
  return invocationsIn(script, { ...does, packageScript, scriptFile }).map(({ args, obstacle: inScript }) => {
    const options = Object.fromEntries(['suite', 'fail-threshold'].map((flag) => [flag, { type: 'string' as const }]));
    return unless(obstacle ?? inScript, checkOfFlags(parseArgs({ args, options, strict: false }).values));
  });
}

/** `.gitlab-ci.yml` and the files of the repository that it includes. */
function gitlabFiles(repository: Repository): Located[] {
  const names = new Set([GITLAB]);
  const files: Located[] = [];
  for (const name of names) {
    const file = repository.yaml(name);
    if (!file || !isRecord(file.value)) continue;
    files.push(file);
    const included = [file.value.include].flat().map((entry) => (isRecord(entry) ? entry.local : entry));
    const globs = included.flatMap((path) =>
      typeof path === 'string' && !path.includes('://') ? path.replace(/^\//, '') : [],
    );
    for (const path of globs.length > 0 ? repository.find(globs) : []) names.add(path);
  }
  return files;
}

function stepsIn(repository: Repository): [Located, Step[]][] {
  const called = (path: string): unknown =>
    [path, join(path, 'action.yml'), join(path, 'action.yaml')]
      .map((file) => repository.yaml(file)?.value)
      .find(Boolean);
  const workflows = repository.find(WORKFLOWS).flatMap((file) => repository.yaml(file) ?? []);
  const gitlab = gitlabFiles(repository);
  // A file changes the jobs of those that it includes, key by key.
  const pipeline = new Map<string, unknown>();
  for (const [name, part] of gitlab.toReversed().flatMap(({ value }) => Object.entries(Object(value)))) {
    pipeline.set(name, isRecord(part) ? { ...Object(pipeline.get(name)), ...part } : part);
  }
  return [
    ...workflows.map((file): [Located, Step[]] => [file, workflowSteps(file.value, called)]),
    ...gitlab.map((file): [Located, Step[]] => [file, gitlabSteps(file.value, Object.fromEntries(pipeline))]),
  ];
}

/** Met only where a step runs the regression suite when the project changes, and its failure fails the build. */
export function regressionInCi({ directory }: Pick<Config, 'directory'>): Check {
  const repository = new Repository(repositoryRoot(directory));
  const configFolder = slashed(repository.root, directory);
  const files = stepsIn(repository);
  const checks = files.flatMap(([{ file, lineOf }, steps]) =>
    steps.flatMap((step) =>
      checksOf(step, repository, configFolder).map(({ met, evidence }) => ({
        met,
        evidence: `${file}:${lineOf(step.path)} ${evidence}`,
      })),
    ),
  );
  const evidence = whyNone(
    repository,
    files.map(([{ file }]) => file),
  );
  return checks.find(({ met }) => met) ?? checks[0] ?? { met: false, evidence };
}

function whyNone(repository: Repository, read: readonly string[]): string {
  const [broken] = repository.notes.errors;
  if (broken) return `${broken.file} cannot be read: ${excerpt(broken.message)}`;
  const [unused] = repository.find(['.gitlab/probegate.yml']).filter((file) => !read.includes(file));
  if (unused) return `${GITLAB} does not include ${unused}`;
  if (repository.text('Jenkinsfile')?.includes('probegate')) {
    return 'Jenkinsfile names probegate, but only CI files in YAML are read, so it is not known to fail the build';
  }
  const looked = read.length === 0 ? 'The repository has no CI file' : `None of ${read.join(', ')} runs probegate`;
  return `${looked}. \`probegate init --ci github\` or \`--ci gitlab\` writes one`;
}
