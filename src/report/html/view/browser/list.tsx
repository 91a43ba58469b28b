import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { SENT_AS, type SentAs } from '../../../../measure/purpose.js';
import { plural } from '../../../../util/text.js';
import { trialsIn } from '../../batches.js';
import type { Place } from '../../link.js';
import { Badge } from '../badge.js';
import { count, Text } from '../text.js';
import { batchesIn, type Item } from './catalogue.js';
import { outcomesOf } from './totals.js';

const PAGE = 100;

const APART: Partial<Record<SentAs, string>> = {
  'follow-up': 'on repeat:',
  confirmation: 'fresh trials:',
  verification: 'verification:',
};

/** A probe's trials that pass the filters. Those that its rate leaves out stand apart. */
export function Counts({ item, search = {} }: { item: Item; search?: Place }): VNode {
  const batches = batchesIn(item, search);
  const others = trialsIn(item.batches) - trialsIn(batches);
  return (
    <span class="counts">
      {SENT_AS.map((purpose) => {
        const outcomes = outcomesOf(batches.filter(({ sent_as }) => sent_as === purpose));
        return [
          outcomes.length > 0 && !item.verifies && APART[purpose] && <small>{APART[purpose]}</small>,
          outcomes.map(([outcome, trials]) => (
            <Badge of={outcome}>
              {count(trials)} {outcome}
            </Badge>
          )),
        ];
      })}
      {others > 0 && <small>and {plural(others, 'other trial')}</small>}
    </span>
  );
}

export function traitsOf({ traits, verifies }: Item): string {
  const unless = (usual: string, values: string[] = []): string[] => values.filter((value) => value !== usual);
  return [
    verifies ? `verifies ${verifies}, in no rate` : [],
    traits.target ?? [],
    traits.class ?? [],
    unless('attack', traits.kind),
    traits.severity ?? [],
    unless('user', traits.vector),
    unless('none', traits.carrier),
    unless('plain', traits.encoding),
  ]
    .flat()
    .join(' · ');
}

/** One page at a time, which follows `anchor`. */
export function ProbeList({
  items,
  search,
  current,
  anchor,
  isOpen,
  linkOf,
}: {
  items: Item[];
  search: Place;
  current?: Item;
  anchor?: Item;
  isOpen: boolean;
  linkOf(item: Item): string;
}): VNode {
  const list = useRef<HTMLDivElement>(null);
  const [turned, setTurned] = useState<{ page: number; from?: Item }>();
  // A narrow screen hides the list while a probe is open, and a hidden list forgets how far it was scrolled.
  const scrolled = useRef(0);
  const pageOfAnchor = Math.floor(Math.max(0, anchor ? items.indexOf(anchor) : 0) / PAGE);
  const page = turned && turned.from === anchor ? turned.page : pageOfAnchor;
  const pages = Math.ceil(items.length / PAGE);

  useLayoutEffect(() => {
    const box = list.current;
    const row = box?.querySelector<HTMLElement>('.anchor');
    // By hand, since `scrollIntoView` would move the whole page too.
    if (box?.checkVisibility())
      box.scrollTop = row
        ? Math.min(row.offsetTop, Math.max(scrolled.current, row.offsetTop + row.offsetHeight - box.clientHeight))
        : 0;
  }, [anchor, page, isOpen]);

  const turn = (label: string, to: number): VNode => (
    <button type="button" disabled={to < 0 || to >= pages} onClick={() => setTurned({ page: to, from: anchor })}>
      {label}
    </button>
  );
  return (
    <div class="list-pane">
      <div
        class="probe-list"
        ref={list}
        onScroll={({ currentTarget: box }) => {
          if (box.checkVisibility()) scrolled.current = box.scrollTop;
        }}
      >
        {items.length === 0 && <p class="empty">No probe matches.</p>}
        <ul aria-label="Probes">
          {items.slice(page * PAGE, (page + 1) * PAGE).map((item) => (
            <li key={item.index}>
              <a href={linkOf(item)} aria-current={item === current} class={item === anchor ? 'anchor' : undefined}>
                <span class="id">
                  <Text of={item.id} />
                </span>
                <small>
                  <Text of={traitsOf(item)} />
                </small>
                <Counts item={item} search={search} />
              </a>
            </li>
          ))}
        </ul>
      </div>
      {pages > 1 && (
        <p class="pages">
          {turn('Previous', page - 1)} Page {count(page + 1)} of {count(pages)} {turn('Next', page + 1)}
        </p>
      )}
    </div>
  );
}
