import type { Fingerprints, Watched } from '../core/baseline.js';
import type { Change } from './result.js';

export function changesOf(kind: Change['kind'], before: Fingerprints, now: Fingerprints): Change[] {
  return [...new Set([...Object.keys(before), ...Object.keys(now)])].sort().flatMap((name): Change[] => {
    if (!Object.hasOwn(before, name)) return [{ kind, name, change: 'added' }];
    if (!Object.hasOwn(now, name)) return [{ kind, name, change: 'removed' }];
    return before[name] === now[name] ? [] : [{ kind, name, change: 'changed' }];
  });
}

/** For what is not always in view: that only one side saw it is no change. */
export function changesInView(kind: Change['kind'], before: Fingerprints, now: Fingerprints): Change[] {
  return changesOf(kind, before, now).filter(({ change }) => change === 'changed');
}

export function watchedChanges(before: Watched, now: Watched): Change[] {
  // Every other key of the config is always fingerprinted, so one that only one side has is from another release.
  const settings = changesOf('setting', before.settings, now.settings).filter(
    ({ name, change }) => change === 'changed' || /^targets?\./.test(name),
  );
  const moved = changesInView('setting', before.addresses ?? {}, now.addresses ?? {}).map((change) => ({
    ...change,
    name: `address of ${change.name}`,
  }));
  const variables = changesInView('variable', before.variables, now.variables);
  const causes = [...settings, ...variables];
  const tools = now.tools ? changesOf('tool', before.tools ?? {}, now.tools) : [];
  return [...changesOf('file', before.files, now.files), ...tools, ...(causes.length > 0 ? causes : moved)];
}

const SUBJECTS: Record<Change['kind'], (name: string) => string> = {
  file: (name) => name,
  setting: (name) => `the config's ${name}`,
  variable: (name) => `the environment variable ${name}`,
  tool: (name) => name,
  seen: (name) => `the ${name.replaceAll('_', ' ')} that the application was seen to use`,
};

export function describeChange({ kind, name, change }: Change): string {
  return `${SUBJECTS[kind](name)} ${change === 'changed' ? 'changed' : `was ${change}`}`;
}
