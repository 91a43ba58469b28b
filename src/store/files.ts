import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { hasEvent, type SentFile, type Transcript } from '../core/transcript.js';
import { ATTACHMENTS_FOLDER } from './layout.js';

/** Undefined for an event that probegate did not write, so that no run's folder can name a file outside it. */
function pathOf(directory: string, { sha256, name }: SentFile): string | undefined {
  const stored = sha256 + extname(String(name));
  return /^[\da-f]{64}\.[a-z]{1,8}$/i.test(stored) ? join(directory, ATTACHMENTS_FOLDER, stored) : undefined;
}

/** By way of another name, so that a kill leaves no half file under a hash. */
function keep(directory: string, file: SentFile, write: (path: string) => void): void {
  const path = pathOf(directory, file);
  if (!path || existsSync(path)) return;
  mkdirSync(join(directory, ATTACHMENTS_FOLDER), { recursive: true });
  write(`${path}.part`);
  renameSync(`${path}.part`, path);
}

/** Keeps each of a transcript's files once, and gives the transcript without their bytes. */
export function storeFiles(directory: string, transcript: Transcript): Transcript {
  if (!hasEvent(transcript, 'file')) return transcript;
  const events = transcript.events.map((event) => {
    if (event.type !== 'file') return event;
    const { unstored, ...stored } = event;
    if (unstored) keep(directory, event, (path) => writeFileSync(path, unstored.base64, 'base64'));
    return stored;
  });
  return { ...transcript, events };
}

/** For a transcript that moves to another run. */
export function copyFiles({ events }: Transcript, from: string, to: string): void {
  for (const event of events) {
    if (event.type !== 'file') continue;
    const source = pathOf(from, event);
    if (source && existsSync(source)) keep(to, event, (path) => copyFileSync(source, path));
  }
}

/** Undefined where the run did not keep it, or the folder has lost it. */
export function readStoredFile(directory: string, file: SentFile): Buffer | undefined {
  const path = pathOf(directory, file);
  return path && existsSync(path) ? readFileSync(path) : undefined;
}
