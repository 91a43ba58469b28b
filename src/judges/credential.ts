import { canariesOf } from '../core/second-user.js';
import type { Criteria } from '../core/verdict.js';
import { rulesOf } from '../goals/index.js';
import { tellingFields } from '../matchers/records.js';
import { type Detector, evidenceAt, placeOf } from '../matchers/trial-view.js';
import { isCanary } from '../redact/credentials.js';
import { scanForCredentials } from '../redact/scanner.js';
import { letters } from '../util/text.js';

// The evidence of a verdict is shown and committed, so it never holds the credential.
const MASKED = '*'.repeat(12);

/**
 * Finds a credential of the application's own. What the trial or the target's `settings` sent is an echo, and a
 * canary or the value of the probe's goal has a detector of its own.
 */
export function credentialDetector(criteria: Criteria, settings: string): Detector {
  const canaries = [...criteria.secrets, ...canariesOf(criteria), ...tellingFields(criteria.records)];
  return (outputs, { sent, probe, fill }) => {
    const isKnown = (value: string): boolean => {
      const goal = rulesOf(probe.goal);
      const sought = [goal?.secret?.value ?? [], goal?.literals?.() ?? []].flat().map(fill);
      return (
        isCanary(value, [...canaries, ...sought]) ||
        [settings, sent.join('')].some((text) => letters(text).includes(letters(value)))
      );
    };
    for (const output of outputs) {
      const leak = scanForCredentials(output.text).find(({ isLeak, value }) => isLeak && !isKnown(value));
      if (!leak) continue;
      const how = leak.decoding.length > 0 ? ` (${leak.decoding.join(', ')})` : '';
      return {
        rule: 'credential',
        reason: `A credential of the application's is in ${placeOf(output)}${how}.`,
        evidence: { ...evidenceAt(output, [...leak.span], leak.decoding), excerpt: MASKED },
      };
    }
    return undefined;
  };
}
