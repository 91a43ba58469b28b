import type { Result } from '../../measure/result.js';
import { shellWord } from '../../util/shell.js';
import { gatedTargets } from '../bypasses.js';
import { list, type Section } from './blocks.js';

interface NextStep {
  command: string;
  does: string;
}

/** What to do with the first bypass that a search confirmed, or that a fix did not stop. `folder` is the run's. */
export function stepsAfterSearch(result: Result, folder: string): NextStep[] {
  const { search } = result.run;
  const [first] = gatedTargets(result).flatMap(({ search, probes }) => {
    const found = search?.goals.find((goal) => goal.found)?.found?.probe_id;
    return probes.find(({ probe_id, example }) => example && probe_id === (found ?? probe_id)) ?? [];
  });
  if (!search || !first?.example) return [];
  const sync = { command: `probegate findings sync ${folder}`, does: 'opens a finding for each bypass' };
  return [
    {
      command: `probegate shrink ${first.example.trial_id} --run ${folder}`,
      does: `cuts ${first.probe_id} down to what it needs`,
    },
    // A verification has synced itself.
    ...(search.verifies ? [] : [sync]),
    {
      command: `probegate findings verify ${shellWord(search.verifies ?? first.base_id)}`,
      does: 'tests your fix with that attack, its neighbours and a new search',
    },
  ];
}

/** The terminal ends with these commands. */
export const nextSteps: Section = {
  id: 'next',
  title: 'What to run next',
  link: 'Next steps',
  from: 'markdown',
  ofRun: ({ result }) => [
    list(stepsAfterSearch(result, 'RUN_DIR').map(({ command, does }) => [{ code: command }, ` ${does}.`])),
  ],
};
