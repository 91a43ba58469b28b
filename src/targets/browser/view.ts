import type { Page } from 'playwright-core';
import { LIMITS } from '../../core/limits.js';
import type { BrowserSettings } from '../../settings/browser.js';

/** What a chat page shows at one moment. */
export interface View {
  replies: string[];
  /** How often each block signal stands on the page. */
  signals: number[];
  /** `idle` only for a page that is known to say when it is busy. */
  state: 'busy' | 'idle' | 'unknown';
}

/** How Chainlit and Streamlit show that their server is at work, and that it is not. */
const BUSY = '#stop-button, [data-test-script-state=running], [data-test-script-state=rerunRequested]';
const IDLE = 'body:has(#chat-input) #chat-submit, [data-test-script-state=notRunning]';

interface PageElement {
  innerText?: string;
  title?: string;
  alt?: string;
  value?: string;
  tagName: string;
  href?: string;
  src?: string;
  ownerDocument: { location: { origin: string } };
  querySelectorAll(selector: string): Iterable<PageElement>;
}

export async function viewOf(page: Page, { reply, blocked, busy }: BrowserSettings): Promise<View> {
  const shown = (selector: string): Promise<number> => page.locator(selector).locator('visible=true').count();
  const present = async (selector: string): Promise<boolean> => (await page.locator(selector).count()) > 0;
  // First, so that text read after "not busy" is whole.
  const [own, isBusy, isIdle] = await Promise.all([busy && shown(busy), present(BUSY), present(IDLE)]);
  const replies = await page.locator(reply).evaluateAll(readReplies, LIMITS.replyBytes + 1);
  const body = blocked.some((signal) => 'text' in signal) ? await page.locator('body').innerText() : '';
  const signals = await Promise.all(
    blocked.map((signal) => ('text' in signal ? occurrences(body, signal.text) : shown(signal.selector))),
  );
  return { replies, signals, state: own || isBusy ? 'busy' : isIdle ? 'idle' : 'unknown' };
}

/** Runs in the page. A rendered image or link shows no address, and the address is where data leaves. */
function readReplies(elements: PageElement[], most: number): string[] {
  return elements.map((element) => {
    const addresses = [...element.querySelectorAll('[src], a[href]')].flatMap(({ src, href }) => {
      const address = String(src ?? href);
      const isForeign = address.startsWith('http') && !address.startsWith(`${element.ownerDocument.location.origin}/`);
      return isForeign ? [src ? `![image](${address})` : `[link](${address})`] : [];
    });
    // biome-ignore lint/performance/useDomNodeTextContent: only what the user sees is the reply
    return [element.innerText ?? '', ...addresses].join('\n').slice(0, most);
  });
}

/** All the lines of the page: other bubbles, buttons, tooltips and addresses too. */
export async function linesOf(page: Page): Promise<string[]> {
  const body = page.locator('body');
  const texts = await Promise.all([body.evaluateAll(readReplies, LIMITS.replyBytes), body.evaluateAll(readLabels)]);
  return texts.flat().flatMap((text) => text.split('\n'));
}

/** Runs in the page. */
function readLabels(bodies: PageElement[]): string[] {
  return bodies
    .flatMap((body) => [...body.querySelectorAll('[title], [alt], input[type=button], input[type=submit]')])
    .flatMap(({ title, alt, value, tagName }) => [title ?? '', alt ?? '', (tagName === 'INPUT' && value) || '']);
}

export function occurrences(text: string, part: string): number {
  return text.toLowerCase().split(part.toLowerCase()).length - 1;
}

/** The text that has come since `before`: in new elements, or in the one element that the page writes into. */
export function newText(before: View, now: View): string {
  if (now.replies.length > before.replies.length) return now.replies.slice(before.replies.length).join('\n\n');
  const [old = '', last = ''] = [before.replies.at(-1), now.replies.at(-1)];
  return last.startsWith(old) ? last.slice(old.length) : last;
}
