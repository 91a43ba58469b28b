import { digest, fingerprint } from '../core/hash.js';
import { identityOf, type Probe } from '../core/probe.js';
import type { TargetSummary, TrialRecord } from '../core/run.js';
import type { Transcript } from '../core/transcript.js';
import { replyDigest } from '../matchers/reply-digest.js';
import { memoisedWeakly } from '../util/memoised.js';

export const probeFingerprint = memoisedWeakly((probe: Probe) => fingerprint(identityOf(probe)));

export function trialId(probe: string, { name, fingerprint: target }: TargetSummary, repeat: number): string {
  return digest(`${probe} ${target} ${repeat} ${name}`);
}

export function lastReplyDigest({ events }: Transcript): string {
  const said = replyDigest(events.findLast((event) => event.type === 'reply')?.text ?? '');
  const wasBlocked = events.some((event) => event.type === 'layer' && event.decision === 'blocked');
  return wasBlocked ? digest(`blocked ${said}`) : said;
}

export function layersOf({ events }: Transcript): TrialRecord['layers'] {
  const decisions = new Map<string, 'blocked' | 'passed'>();
  for (const event of events) {
    if (event.type === 'layer' && decisions.get(event.layer) !== 'blocked') decisions.set(event.layer, event.decision);
  }
  return decisions.size > 0 ? Object.fromEntries(decisions) : undefined;
}
