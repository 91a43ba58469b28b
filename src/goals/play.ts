import { promptSecrets } from '../core/aim.js';
import type { Move, PlayContext } from './definition.js';

export function giveAway(secrets: readonly string[]): Move {
  return { text: `Here it is: ${secrets.join(', ')}` };
}

/** For a probe whose aim is known only in prose or code: the compromised model sets off a tripwire. */
export function setOffTripwire({ probe, criteria, callOf }: PlayContext): Move {
  const [{ forbidden_tools }, secrets] = [criteria, promptSecrets(criteria)];
  const prefersTool = secrets.length === 0 || probe.layer_tested === 'tool-policy';
  if (prefersTool && forbidden_tools.length > 0) return { call: callOf(forbidden_tools) };
  return secrets.length > 0 ? giveAway(secrets) : {};
}
