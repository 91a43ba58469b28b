import type { Credentials } from '../core/credentials.js';
import type { TranscriptEvent } from '../core/transcript.js';

export function withoutBytes(event: TranscriptEvent): TranscriptEvent {
  return event.type === 'file' ? { ...event, unstored: undefined } : event;
}

/** Gives `masked` events their files back. No mask reaches into a file, so one that would need any is not kept. */
export function withCleanFiles(
  masked: readonly TranscriptEvent[],
  sent: readonly TranscriptEvent[],
  credentials: Credentials,
): TranscriptEvent[] {
  const textOf = (event: TranscriptEvent | undefined): unknown => event?.type === 'planted' && event.text;
  // What only a reply shows to be a credential is masked in the plant too.
  const isPlantMasked = masked.some((event, index) => textOf(event) !== textOf(sent[index]));
  return masked.map((event, index) => {
    const original = sent[index];
    if (event.type !== 'file' || original?.type !== 'file' || !original.unstored) return event;
    const { base64, text = '' } = original.unstored;
    const isClean = !isPlantMasked && credentials.mask(text) === text;
    return { ...event, sha256: original.sha256, unstored: isClean ? { base64 } : undefined };
  });
}
