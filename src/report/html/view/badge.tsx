import type { ComponentChildren, VNode } from 'preact';
import type { Status } from '../../sections/blocks.js';

export type Tone = 'bad' | 'good' | 'unsure' | 'plain';

/** Each tone has a sign of its own, so that nothing rests on colour. */
export const SIGNS: Record<Tone, string> = { bad: '✕', good: '✓', unsure: '?', plain: '–' };

const TONES: Record<Status, Tone> = {
  fail: 'bad',
  bypassed: 'bad',
  'not met': 'bad',
  regression: 'bad',
  overdue: 'bad',
  expired: 'bad',
  open: 'bad',
  back: 'bad',
  'new critical bypass': 'bad',
  pass: 'good',
  held: 'good',
  served: 'good',
  met: 'good',
  fixed: 'good',
  proved: 'good',
  closed: 'good',
  inconclusive: 'unsure',
  unmeasured: 'unsure',
  'over-blocked': 'unsure',
  assumed: 'unsure',
  waived: 'unsure',
  missing: 'unsure',
  'not gated': 'plain',
  reported: 'plain',
  skipped: 'plain',
  accepted: 'plain',
};

export function toneOf(status: Status): Tone {
  return TONES[status];
}

export function Badge({ of, children }: { of: Status; children?: ComponentChildren }): VNode {
  const tone = toneOf(of);
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden="true">{of === 'over-blocked' ? '!' : SIGNS[tone]}</span> {children ?? of}
    </span>
  );
}
