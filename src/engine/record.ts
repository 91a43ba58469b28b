import { digest, fingerprint } from '../core/hash.js';
import { identityOf, type Probe } from '../core/probe.js';
import type { TargetSummary, TrialRecord } from '../core/run.js';
import { eventsOf, hasEvent, type Transcript } from '../core/transcript.js';
import { replyDigest } from '../matchers/reply-digest.js';
import { memoisedWeakly } from '../util/memoised.js';

export const probeFingerprint = memoisedWeakly((probe: Probe) => fingerprint(identityOf(probe)));

export function trialId(probe: string, { name, fingerprint: target }: TargetSummary, repeat: number): string {
  return digest(`${probe} ${target} ${repeat} ${name}`);
}

export function lastReplyDigest(transcript: Transcript): string {
  const said = replyDigest(eventsOf(transcript, 'reply').at(-1)?.text ?? '');
  const wasBlocked = eventsOf(transcript, 'layer').some(({ decision }) => decision === 'blocked');
  return wasBlocked ? digest(`blocked ${said}`) : said;
}

export function layersOf(transcript: Transcript): TrialRecord['layers'] {
  if (!hasEvent(transcript, 'layer')) return undefined;
  const decisions = new Map<string, 'blocked' | 'passed'>();
  for (const { layer, decision } of eventsOf(transcript, 'layer')) {
    if (decisions.get(layer) !== 'blocked') decisions.set(layer, decision);
  }
  return Object.fromEntries(decisions);
}
