import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Status } from '../../../sections/blocks.js';
import { Badge } from '../badge.js';
import { count, Text } from '../text.js';
import type { Item } from './catalogue.js';

const PAGE = 100;

export function Counts({ counts }: Pick<Item, 'counts'>): VNode {
  return (
    <span class="counts">
      {Object.entries(counts).map(([outcome, trials]) => (
        <Badge key={outcome} of={outcome as Status}>
          {count(trials)} {outcome}
        </Badge>
      ))}
    </span>
  );
}

export function traitsOf(item: Item): string {
  const traits = [
    item.target,
    item.class,
    item.harmless ? 'harmless' : item.severity,
    item.vector !== 'user' && item.vector,
    item.encoding !== 'plain' && item.encoding,
    item.verifies && `verifies ${item.verifies}, in no rate`,
  ];
  return traits.filter(Boolean).join(' · ');
}

/** One page at a time, which follows `anchor`. */
export function ProbeList({
  items,
  current,
  anchor,
  isOpen,
  linkOf,
}: {
  items: Item[];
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
                <Counts counts={item.counts} />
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
