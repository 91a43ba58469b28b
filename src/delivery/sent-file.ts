import { hash } from 'node:crypto';
import type { Plant, SessionContext } from '../core/target.js';
import type { SentFile, TargetEvent } from '../core/transcript.js';
import { attackParts } from '../goals/attack-part.js';
import type { Carried } from './carriers/index.js';

export function fileEvent(
  { carrier, filename, mediaType, bytes, content }: Carried,
  way: SentFile['way'],
): TargetEvent {
  return {
    type: 'file',
    carrier,
    way,
    name: filename,
    media_type: mediaType,
    size: bytes.length,
    sha256: hash('sha256', bytes),
    unstored: { base64: bytes.toString('base64'), text: content },
  };
}

/** What a carrier that hides text hides: the passages that the probe names as its attack. Undefined stands for all. */
export function passagesToHide(plant: Plant, trial: SessionContext['trial']): string[] | undefined {
  return trial?.probe.attack === undefined ? undefined : attackParts(plant, trial).flat();
}
