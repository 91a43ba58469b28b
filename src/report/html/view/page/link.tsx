import { type ComponentChildren, createContext, type VNode } from 'preact';
import type { Contents } from '../../data.js';
import { linkTo, type Place } from '../../link.js';

/** What the explorer holds. Until it is packed, the page is measured with every link. */
export const Holdings = createContext<Contents['holds']>(() => true);

/** A link into the explorer, or plain text where it would find nothing. */
export function Link({ to, children }: { to: Place; children: ComponentChildren }): VNode {
  return (
    <Holdings.Consumer>{(holds) => (holds(to) ? <a href={linkTo(to)}>{children}</a> : children)}</Holdings.Consumer>
  );
}
