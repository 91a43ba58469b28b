import { TargetError } from '../core/target.js';
import { excerpt } from '../util/text.js';

/** The agent to test where the config names none: the server's only one. */
export function chooseAgent(names: readonly string[]): string {
  const [only] = names;
  if (only !== undefined && names.length === 1) return only;
  const listed = names.length > 0 ? `has several agents: ${excerpt(names.join(', '), 300)}` : 'lists no agent';
  throw new TargetError('target-error', `The server ${listed}. Name the one to test as \`agent\` in the target`);
}
