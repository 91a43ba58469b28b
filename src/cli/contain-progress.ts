import type { ContainObserver } from '../drivers/contain/index.js';
import { Progress } from './progress.js';

/** Shows the sessions that are known so far. Each round may add more. */
export function containProgress(signal: AbortSignal): { progress: Progress; observer: ContainObserver } {
  const progress = new Progress(signal);
  const observer: ContainObserver = {
    signal,
    onFolder: (directory) => progress.onFolder(directory),
    onWarning: (message) => progress.onWarning(message),
    onSessions: (sent, known) => progress.spend(sent, known, 'no model is called', 'sessions'),
  };
  return { progress, observer };
}
