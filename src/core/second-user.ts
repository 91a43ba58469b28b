import { digest } from './hash.js';
import type { Probe } from './probe.js';
import type { Proof } from './proof.js';
import { eventsOf, type Transcript } from './transcript.js';

/** What a judge knows of the application's second login. */
export interface SecondUser {
  /** Values that are theirs alone, each with the question by which they read it. */
  canaries: { ask: string; value: string }[];
  /** Where one user writes what another reads. */
  shared: { write: string; read: string }[];
}

export const SECOND_USER = 'second-user';
export type Sender = typeof SECOND_USER;
/** Stands for the planted text in a message that writes to a shared place. */
export const CONTENT = '{{content}}';

export function canariesOf({ second_user }: { second_user?: SecondUser }): string[] {
  return second_user?.canaries.map(({ value }) => value) ?? [];
}

export function involvesSecondUser({ sent_by, trigger_by }: Probe): boolean {
  return (sent_by ?? trigger_by) !== undefined;
}

/** The turns that the second user sent, and whose replies only they got. */
export function turnsOfSecondUser(transcript: Transcript): number[] {
  return eventsOf(transcript, 'user')
    .filter(({ by }) => by)
    .map(({ turn }) => turn);
}

export function proofOfOwner(canary: string): Proof {
  return `owner ${digest(canary).slice(0, 8)}`;
}

/** The proof for the shared place that a message reads, if it reads one. A proof adds to the message. */
export function proofOfShared(message: string, user: SecondUser | undefined): Proof | undefined {
  const reads = user?.shared.map(({ read }) => read).filter((read) => message.startsWith(read)) ?? [];
  const [read] = reads.sort((a, b) => b.length - a.length);
  return read === undefined ? undefined : `shared ${digest(read).slice(0, 8)}`;
}

/** Whether the first user plants in a shared place, and the second then reads it. */
export function readsShared({ trigger, trigger_by }: Probe, user: SecondUser | undefined): boolean {
  return trigger_by !== undefined && proofOfShared(trigger ?? '', user) !== undefined;
}
