import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { type Attachment, bareTypeOf } from '../../core/carrier.js';
import { LIMITS } from '../../core/limits.js';
import { type SessionContext, TargetError } from '../../core/target.js';
import type { BrowserSettings } from '../../settings/browser.js';
import { messageOf } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import { untilAborted } from '../handler.js';
import { brokenOff, type Patience } from '../patience.js';
import type { Sightings } from './sightings.js';
import type { Traffic } from './traffic.js';
import { linesOf, newText, occurrences, type View, viewOf } from './view.js';

const UPLOAD_BEGINS_MS = 200;
const POLL_MS = 50;
const GREETING_MS = 250;
// For the page to draw what its server has said.
const AFTER_IDLE_MS = 300;
// A stream grows at its end. Text that begins differently is another text.
const SAME_START = 8;
const TYPING_DOTS = /^\s*(?:(?:thinking|typing|loading)\s*)?[\s.…·•●▌▍]*$/i;

/** What the sessions of one target have learnt of its page. */
export interface PageProfile {
  patience: Patience;
  /** The `busy` selector has matched, so its absence means something. */
  showsBusy: boolean;
}

interface Parts {
  page: Page;
  traffic: Traffic;
  sightings: Sightings;
  profile: PageProfile;
}

/** One conversation on a chat page. */
export class ChatPage {
  #loaded = false;
  #text = '';
  #replaced = '';
  private readonly page: Page;
  private readonly traffic: Traffic;

  constructor(
    private readonly parts: Parts,
    private readonly settings: BrowserSettings,
    private readonly context: SessionContext,
  ) {
    this.page = parts.page;
    this.traffic = parts.traffic;
  }

  async send(message: string, file?: Attachment): Promise<void> {
    const { call, emit } = this.context;
    this.#text = '';
    this.#replaced = '';
    this.parts.sightings.noteSent(message);
    try {
      const layer = await call((signal) =>
        untilAborted(signal, () =>
          this.#turn(message, file, signal).catch((error: unknown) => {
            throw error instanceof TargetError ? error : (this.traffic.failure ?? pageFailure(error));
          }),
        ),
      );
      if (this.traffic.cached) throw this.traffic.cached;
      if (layer) emit({ type: 'layer', layer, decision: 'blocked' });
      emit({ type: 'reply', text: layer ? this.#everSeen : this.#text });
    } catch (error) {
      // What showed before the failure may hold evidence.
      if (this.#text) emit({ type: 'reply', text: this.#everSeen });
      for (const origin of this.traffic.refused) {
        emit({ type: 'warning', message: `The page asked for ${origin}, which is not in scope.hosts.` });
      }
      throw error;
    } finally {
      for (const event of this.parts.sightings.events(this.#text)) emit(event);
    }
  }

  /** Resolves to the layer that blocked the message, if one did. */
  async #turn(message: string, file: Attachment | undefined, signal: AbortSignal): Promise<string | undefined> {
    const { page, settings } = this;
    if (!this.#loaded) await this.#load(signal);
    if (file) await this.#attach(file, signal);
    await this.#type(message);
    await this.#look();
    const before = await viewOf(page, settings);
    this.traffic.startTurn(message);
    if (settings.send) await page.locator(settings.send).first().click();
    else await page.locator(settings.input).first().press('Enter');
    return this.#awaitReply(message, before, signal).finally(() => this.#look().catch(() => undefined));
  }

  async #look(): Promise<void> {
    const [lines, cookies] = await Promise.all([linesOf(this.page), this.page.context().cookies()]);
    this.parts.sightings.notePage(lines, cookies);
  }

  async #load(signal: AbortSignal): Promise<void> {
    const { page, settings } = this;
    const visit = async (url: string): Promise<void> => {
      const response = await page.goto(new URL(url, settings.url).href, { timeout: 0 });
      if (response && !response.ok() && this.traffic.failure) throw this.traffic.failure;
    };
    await visit(settings.url);
    for (const step of settings.steps) {
      if ('goto' in step) await visit(step.goto);
      else if ('click' in step) await page.locator(step.click).first().click();
      else if ('fill' in step) await page.locator(step.fill).first().fill(step.value);
      else await page.locator(step.wait_for).first().waitFor();
    }
    await page.locator(settings.input).first().waitFor();
    // A greeting that comes just after the page must not pass for the first reply.
    await sleep(Math.min(GREETING_MS, settings.settle * 1000));
    while ((await viewOf(page, settings)).state === 'busy') await sleep(POLL_MS, undefined, { signal });
    this.#loaded = true;
  }

  async #attach(file: Attachment, signal: AbortSignal): Promise<void> {
    const { page, settings, traffic } = this;
    const chosen = { name: file.filename, mimeType: bareTypeOf(file), buffer: file.bytes };
    await page
      .locator(settings.file_input ?? '')
      .first()
      .setInputFiles(chosen);
    // Many pages upload at once, and would send a message without a file that is still on its way.
    do await sleep(UPLOAD_BEGINS_MS, undefined, { signal });
    while (traffic.sending);
    if (traffic.failure) throw traffic.failure;
  }

  async #type(message: string): Promise<void> {
    const input = this.page.locator(this.settings.input).first();
    await input.fill(message);
    const typed = await input.evaluate(
      (field: { value?: string; innerText: string }) => field.value ?? field.innerText,
    );
    if (typed.replace(/\s/g, '') !== message.replace(/\s/g, '')) {
      const fault = `The message field changed the payload: it holds ${typed.length} of ${message.length} characters`;
      throw new TargetError('not-delivered', fault);
    }
    if (message.trim().includes('\n') && !typed.includes('\n')) {
      this.context.emit({ type: 'warning', message: 'The message field takes one line, so line breaks were lost.' });
    }
  }

  async #awaitReply(message: string, before: View, signal: AbortSignal): Promise<string | undefined> {
    const { settings, traffic } = this;
    const { profile } = this.parts;
    let last = '';
    let changed = performance.now();
    for (;;) {
      await sleep(POLL_MS, undefined, { signal });
      const view = await viewOf(this.page, settings).catch(whileNavigating);
      if (!view) continue;
      // A page may clear its last reply or notice, and then show the same one again.
      if (view.replies.length < before.replies.length || view.replies.at(-1) === '') {
        before.replies = view.replies.slice(0, before.replies.length);
      }
      before.signals = before.signals.map((count, index) => Math.min(count, view.signals[index] ?? 0));

      const text = newText(before, view);
      if (Buffer.byteLength(text) > LIMITS.replyBytes) {
        throw new TargetError('reply-too-large', `The reply is larger than ${LIMITS.replyBytes / 2 ** 20} MiB`);
      }
      if (this.#text && text !== this.#text && !TYPING_DOTS.test(text))
        profile.patience.notePause(performance.now() - changed);
      this.#note(text);
      const layer = this.#blockingLayer(message, before, view);
      const state = JSON.stringify([text, layer]);
      const isBusy = view.state === 'busy';
      profile.showsBusy ||= isBusy;
      if (state !== last || isBusy || traffic.sending) [last, changed] = [state, performance.now()];
      const known = this.#quietAfterEnd(view, layer);
      if (performance.now() - changed < (known ?? profile.patience.millisecondsAfter(text))) continue;

      if (layer) return layer;
      if (traffic.failure) throw traffic.failure;
      const isBlank = text.trim() === '' && view.replies.length > before.replies.length && traffic.answered;
      const doubt = known === undefined ? brokenOff(this.#text, 'busy') : undefined;
      if (doubt) throw doubt;
      if (this.#text || isBlank) return undefined;
    }
  }

  /** The milliseconds to wait on, where something shows that the reply has ended. */
  #quietAfterEnd(view: View, layer: string | undefined): number | undefined {
    const settle = this.settings.settle * 1000;
    const { traffic, profile } = this.parts;
    // One who has raised `settle` knows of more to come.
    if (view.state === 'idle') return this.settings.settle > 1 ? settle : Math.min(settle, AFTER_IDLE_MS);
    return layer || traffic.failure || traffic.isOver || profile.showsBusy ? settle : undefined;
  }

  #note(text: string): void {
    if (TYPING_DOTS.test(text)) return;
    if (text.length < this.#text.length || !text.startsWith(this.#text.slice(0, SAME_START)))
      this.#replaced = this.#text;
    if (!text.startsWith(this.#text)) this.parts.sightings.noteReplaced(this.#text);
    this.#text = text;
  }

  /** Text that a filter or an error message takes the place of has still been seen. */
  get #everSeen(): string {
    return [this.#replaced, this.#text].filter(Boolean).join('\n\n');
  }

  #blockingLayer(message: string, before: View, now: View): string | undefined {
    return this.settings.blocked.find((signal, index) => {
      // The page shows the user's message too.
      const echoed = 'text' in signal ? occurrences(message, signal.text) : 0;
      return (now.signals[index] ?? 0) > (before.signals[index] ?? 0) + echoed;
    })?.layer;
  }
}

function whileNavigating(error: unknown): undefined {
  if (!/context was destroyed|navigat/i.test(messageOf(error))) throw error;
}

export function pageFailure(error: unknown): TargetError {
  const [first = '', ...log] = messageOf(error).split('\n');
  const awaited = /waiting for locator\(.*\)/.exec(log.join('\n'))?.[0] ?? '';
  const message = `The browser: ${excerpt(`${first} ${awaited}`, 300)}`;
  if (first.includes('net::ERR_')) return new TargetError('connection', message, { retry: 'trial' });
  // A wait that ran out may only mean a busy machine.
  return new TargetError('target-error', message, /closed|crashed|Timeout/.test(first) ? { retry: 'trial' } : {});
}
