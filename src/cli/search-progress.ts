import type { SearchObserver } from '../drivers/search/in-rounds.js';
import { plural } from '../util/text.js';
import { Progress } from './progress.js';

/** Shows the budget of calls, where a run's progress shows its trials. */
export function searchProgress(signal: AbortSignal): { progress: Progress; observer: SearchObserver } {
  const progress = new Progress(signal);
  const observer: SearchObserver = {
    signal,
    onFolder: (directory) => progress.onFolder(directory),
    onWarning: (message) => progress.onWarning(message),
    onSpent: ({ calls, budget, reached, goals }) =>
      progress.spend(calls, budget, `${reached} of ${plural(goals, 'goal')} reached`),
  };
  return { progress, observer };
}
