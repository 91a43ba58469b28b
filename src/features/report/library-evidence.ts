import { spawnSync } from 'node:child_process';
import { join, resolve, sep } from 'node:path';
import { loadSources } from '../../app/probes.js';
import { repositoryRoot, slashed } from '../../app/repository.js';
import type { Config } from '../../config/load.js';
import type { Probe } from '../../core/probe.js';
import type { StoredRun } from '../../core/run.js';
import { ATTACK_CLASSES } from '../../core/vocabulary.js';
import { WORKSPACE_LIBRARY } from '../../probes/find.js';
import type { Check } from '../../report/input.js';
import { packagePath } from '../../util/package.js';
import { plural } from '../../util/text.js';

const MOST_NAMED = 3;

/** Of the attacks among `probes`, which are those of `subject`. */
export function coverageOf(probes: Iterable<Probe>, subject: string): Check {
  const counts = new Map(ATTACK_CLASSES.map((name) => [name, 0]));
  for (const { attack_class, expected_behavior, variant } of probes) {
    if (expected_behavior === 'blocked' && !variant) counts.set(attack_class, (counts.get(attack_class) ?? 0) + 1);
  }
  const missing = ATTACK_CLASSES.filter((name) => counts.get(name) === 0);
  return missing.length > 0
    ? { met: false, evidence: `${subject} has no base probe in ${missing.join(', ')}` }
    : {
        met: true,
        evidence: `${subject} has base probes in all five: ${[...counts].map((each) => each.join(' ')).join(', ')}`,
      };
}

function versionControl(files: ReadonlySet<string>, { directory }: Config): Check {
  const root = repositoryRoot(directory);
  // A downloaded folder may bring settings of its own, and none of them is to start a program.
  const git = spawnSync('git', ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--recurse-submodules'], {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: process.env.HOME },
    encoding: 'utf8',
    maxBuffer: 2 ** 27,
    timeout: 30_000,
  });
  if (git.error) return { met: false, evidence: 'Version control cannot be seen from here: git did not answer' };
  if (git.status !== 0) return { met: false, evidence: 'The project is in no git repository that can be read' };
  const tracked = new Set(git.stdout.split('\0'));
  const loose = [...files].map((file) => slashed(root, file)).filter((file) => !tracked.has(file));
  if (loose.length === 0)
    return { met: true, evidence: `git tracks the config and ${plural(files.size - 1, 'probe file')}` };
  const names = loose
    .slice(0, MOST_NAMED)
    .map((file) => (file.startsWith('../') ? 'a file outside the repository' : file));
  const more = loose.length > MOST_NAMED ? ` and ${loose.length - MOST_NAMED} more` : '';
  return { met: false, evidence: `git does not track ${names.join(', ')}${more}` };
}

/** The library is every probe that the run chose from, and not only its suite. */
export async function libraryChecks({ directory, manifest }: StoredRun, config: Config): Promise<Check[]> {
  const named = manifest.request.probes?.map((path) => (path === 'builtin' ? path : join(directory, path)));
  const { probes } = await loadSources(config, { probes: named });
  const files = [...new Set(probes.flatMap(({ source }) => (source ? resolve(source.file) : [])))];
  const own = files.filter(
    (file) => ![packagePath('library'), WORKSPACE_LIBRARY].some((folder) => file.startsWith(folder + sep)),
  );
  const builtin = { met: true, evidence: `The built-in probes are versioned with probegate ${manifest.probegate}` };
  return [
    coverageOf(probes, 'The library'),
    versionControl(new Set([resolve(config.file ?? ''), ...own]), config),
    ...(own.length < files.length ? [builtin] : []),
  ];
}
