import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { type Filter, linkTo, type Place, placeOf } from '../../link.js';
import { plain } from '../text.js';
import type { Catalogue, Item } from './catalogue.js';
import { Detail } from './detail.js';
import { ProbeList } from './list.js';
import { totalsOf } from './totals.js';

const MOST_CHOICES = 200;

/** These have a list wherever they have so many values. Any other is shown only where a link has set it. */
const FEWEST_CHOICES: Partial<Record<Filter, number>> = {
  outcome: 1,
  stopped_by: 1,
  sent_as: 2,
  class: 2,
  severity: 2,
  vector: 2,
  carrier: 2,
  encoding: 2,
  target: 2,
};

const TITLES: Partial<Record<Filter, string>> = { why: 'Unmeasured as', base: 'Base probe', risk: 'OWASP, ATLAS' };

function titleOf(filter: Filter): string {
  return TITLES[filter] ?? filter.replace('_', ' ').replace(/^./, (letter) => letter.toUpperCase());
}

function Filters({
  catalogue,
  search,
  onChange,
}: {
  catalogue: Catalogue;
  search: Place;
  onChange(search: Place): void;
}): VNode {
  return (
    <div class="filters">
      <label class="search">
        Search
        <input
          type="search"
          value={search.q ?? ''}
          placeholder="Probe, payload or reply"
          onInput={({ currentTarget }) => onChange({ ...search, q: currentTarget.value })}
        />
      </label>
      {catalogue.choices.map(([filter, values]) => {
        const chosen = search[filter];
        // A link may name a value that no probe has, and the reader must see why the list is empty.
        const options = new Set([
          ...values.slice(0, MOST_CHOICES).map((value) => value.toWellFormed()),
          ...(chosen ? [chosen] : []),
        ]);
        return (
          (chosen || values.length >= (FEWEST_CHOICES[filter] ?? Number.POSITIVE_INFINITY)) && (
            <div key={filter}>
              <label for={`filter-${filter}`}>{titleOf(filter)}</label>
              <select
                id={`filter-${filter}`}
                value={chosen ?? ''}
                onChange={({ currentTarget }) => onChange({ ...search, [filter]: currentTarget.value })}
              >
                <option value="">any</option>
                {[...options].map((value) => (
                  <option key={value} value={value}>
                    {plain(value, 40)}
                  </option>
                ))}
              </select>
            </div>
          )
        );
      })}
    </div>
  );
}

function neighbour<Each>(all: readonly Each[], current: Each | undefined, step: number): Each | undefined {
  return all[current === undefined ? 0 : Math.max(0, all.indexOf(current) + step)];
}

/** Whether the address names no section but the explorer's. */
function isInExplorer(): boolean {
  return location.hash === '' || location.hash === '#probes';
}

/** The address holds the whole state, so any view can be linked to and the back button works. */
export function Explorer({ catalogue }: { catalogue: Catalogue }): VNode {
  const [place, setPlace] = useState(placeOf(location.hash) ?? {});
  const root = useRef<HTMLDivElement>(null);
  const { probe, on: _on, verifies: _verifies, trial: trialId, ...search } = place;
  const items = useMemo(() => catalogue.matching(search), [catalogue, linkTo(search)]);
  const totals = useMemo(() => totalsOf(items, catalogue.items, search), [items]);
  const { item, trial } = catalogue.select(place, items[0]);
  const isOpen = Boolean(probe || trialId);
  // The list keeps its place at the probe that was last open.
  const lastOpen = useRef<Item | undefined>(undefined);
  if (isOpen) lastOpen.current = item;
  const anchor = lastOpen.current && items.includes(lastOpen.current) ? lastOpen.current : item;
  const placeOfItem = ({ id, traits, verifies }: Item): Place => ({
    ...search,
    probe: id.toWellFormed(),
    on: traits.target?.[0]?.toWellFormed(),
    verifies,
  });
  const find = (selector: string): HTMLElement | null | undefined => root.current?.querySelector<HTMLElement>(selector);

  /** Without an entry in the history, for typing and for keys. */
  const shift = (next: Place): void => {
    setPlace(next);
    history.replaceState(null, '', linkTo(next));
  };

  /** Back undoes a choice in a list, and a search as a whole. */
  const filterBy = (next: Place): void => {
    const isTypingOn = Boolean(search.q) && next.q !== search.q;
    if (!isTypingOn) history.pushState(null, '', location.href);
    shift(next);
  };

  useLayoutEffect(() => {
    /** How far the page was scrolled when a probe was opened from the list, and that list's address. */
    let left: { list: string; top: number } | undefined;
    const follow = (): void => {
      const next = placeOf(location.hash);
      const opens = Boolean(next?.probe || next?.trial);
      const returnsTo = !opens && linkTo(next ?? {}) === left?.list && (next || isInExplorer()) ? left.top : undefined;
      const wasOpen = root.current?.classList.contains('open');
      if (!opens) left = undefined;
      setPlace(next ?? {});
      if (next) root.current?.scrollIntoView();
      // Once drawn, since closing a probe on a narrow screen moves all that is below it.
      requestAnimationFrame(() => {
        if (returnsTo !== undefined) scrollTo(0, returnsTo);
        else if (!next && wasOpen) document.getElementById(location.hash.slice(1))?.scrollIntoView();
        if (!next && returnsTo === undefined) return;
        // Focus follows a link from elsewhere in the page, or one that a narrow screen has just hidden.
        const focused = document.activeElement;
        if (root.current?.contains(focused) && focused?.checkVisibility()) return;
        (opens ? find('.detail') : (find('.probe-list .anchor') ?? find('.probe-list a')))?.focus({
          preventScroll: true,
        });
      });
    };
    const noteDeparture = ({ target }: MouseEvent): void => {
      if (!(target instanceof Element && target.closest('.probe-list a')) || left) return;
      left = { list: linkTo(placeOf(location.hash) ?? {}), top: scrollY };
    };
    // A link to the address that is already shown changes nothing, and should still lead here.
    const followAgain = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest('a')?.hash === location.hash) follow();
    };
    follow();
    addEventListener('hashchange', follow);
    addEventListener('click', followAgain);
    addEventListener('click', noteDeparture);
  }, []);

  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      if (ctrlKey || metaKey || altKey || !(target instanceof Element)) return;
      const isTyping = target.matches('input, select');
      const goToProbe = (step: number): void => {
        const next = neighbour(items, item, step);
        if (next) shift(placeOfItem(next));
        requestAnimationFrame(() =>
          (find('[aria-current="true"]')?.checkVisibility() ? find('[aria-current="true"]') : find('.detail'))?.focus({
            preventScroll: true,
          }),
        );
      };
      const goToRepeat = (step: number): void => {
        const next = neighbour(item?.trials ?? [], trial, step);
        if (next) shift({ ...search, trial: next.id });
      };
      const inside: Record<string, () => void> = isTyping
        ? { ...(target.matches('input') && { Enter: () => goToProbe(0) }) }
        : {
            j: () => goToProbe(1),
            k: () => goToProbe(-1),
            n: () => goToRepeat(1),
            p: () => goToRepeat(-1),
            Escape: () => shift(search),
          };
      const action =
        key === '/' && !isTyping ? () => find('input')?.focus() : root.current?.contains(target) && inside[key];
      if (!action) return;
      event.preventDefault();
      if (key === '/' && isOpen && !find('input')?.checkVisibility()) shift(search);
      action();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });

  return (
    <div class={isOpen ? 'explorer open' : 'explorer'} ref={root}>
      <Filters catalogue={catalogue} search={search} onChange={filterBy} />
      <p class="status">
        <span role="status">{totals}</span>
        {Object.values(search).some(Boolean) && <a href={linkTo({})}>Clear filters</a>}
        <span class="keys">
          <kbd>/</kbd> search <kbd>j</kbd> <kbd>k</kbd> probes <kbd>n</kbd> <kbd>p</kbd> repeats
        </span>
      </p>
      <div class="panes">
        <ProbeList
          key={linkTo(search)}
          items={items}
          search={search}
          current={item}
          anchor={anchor}
          isOpen={isOpen}
          linkOf={(each) => linkTo(placeOfItem(each))}
        />
        <Detail key={item?.index} {...{ item, trial, place, search }} run={catalogue.run} />
      </div>
    </div>
  );
}
