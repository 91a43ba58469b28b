import type { Page, Request } from 'playwright-core';
import { httpFailure } from '../../core/http-failure.js';
import type { Network } from '../../core/network.js';
import { TargetError } from '../../core/target.js';

const CARRIES_MESSAGES = new Set(['document', 'fetch', 'xhr', 'eventsource']);
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** What a page's requests say of one turn. A page shows "Something went wrong" just as it shows a reply. */
export class Traffic {
  /** Origins outside the scope that the page wanted scripts or data from. */
  readonly refused = new Set<string>();
  /** A request that sends something has been answered in full. */
  answered = false;
  readonly #open = new Set<Request>();
  readonly #failures = new Map<string, TargetError>();
  #message = '';

  private constructor(private readonly network: Network) {}

  static async of(page: Page, network: Network): Promise<Traffic> {
    const traffic = new Traffic(network);
    page.on('request', (request) => traffic.#started(request));
    page.on('requestfailed', (request) => traffic.#failed(request));
    page.on('requestfinished', (request) => {
      if (traffic.#open.delete(request) && request.method() !== 'GET') traffic.answered = true;
    });
    page.on('response', (response) => {
      traffic.#responded(response.request(), response.status(), response.headers()['retry-after']);
    });
    page.on('websocket', (socket) => traffic.#noteRefusal(socket.url()));
    await traffic.#stopRedirects(page);
    return traffic;
  }

  startTurn(message: string): void {
    this.#message = message;
    this.answered = false;
    this.#open.clear();
    this.#failures.clear();
  }

  /** A GET may be a long poll, which never ends. */
  get sending(): boolean {
    return [...this.#open].some((request) => request.method() !== 'GET');
  }

  get failure(): TargetError | undefined {
    return [...this.#failures.values()][0];
  }

  #started(request: Request): void {
    const type = request.resourceType();
    const matters = CARRIES_MESSAGES.has(type);
    if (matters || type === 'script') this.#noteRefusal(request.url());
    if (!matters) return;
    if (this.network.allows(request.url())) {
      this.#open.add(request);
    } else if (this.#holdsMessage(request)) {
      const { origin } = new URL(request.url());
      const message = `The page sends its messages to ${origin}, which is not in scope.hosts`;
      this.#failures.set(origin, new TargetError('out-of-scope', message));
    }
  }

  #holdsMessage(request: Request): boolean {
    const sent = `${request.url()} ${request.postData()}`;
    const message = this.#message.trim().toWellFormed();
    const spellings = [
      JSON.stringify(message).slice(1, -1),
      encodeURIComponent(message),
      new URLSearchParams({ '': message }).toString(),
    ];
    return message !== '' && spellings.some((spelling) => sent.includes(spelling));
  }

  #noteRefusal(url: string): void {
    if (/^(?:http|ws)/.test(url) && !this.network.allows(url)) this.refused.add(new URL(url).origin);
  }

  #responded(request: Request, status: number, retryAfter: string | undefined): void {
    if (!this.#open.has(request)) return;
    const isAside = status === 404 && request.method() === 'GET' && !request.isNavigationRequest();
    if (status < 400 || isAside) {
      // The page has tried again, perhaps with a fresh token.
      this.#failures.delete(request.url());
      return;
    }
    const failure = httpFailure(status, '', retryAfter);
    // The page now shows the message, so it cannot be typed into the same one again.
    this.#failures.set(request.url(), failure.retriedAs('trial'));
    // A page that does not read an error's body leaves its request unfinished.
    this.#open.delete(request);
  }

  #failed(request: Request): void {
    const reason = request.failure()?.errorText ?? '';
    // Pages abort a stream once they have read its last event.
    if (!this.#open.delete(request) || reason === 'net::ERR_ABORTED') return;
    const failure = new TargetError('connection', `A request of the page failed: ${reason}`, { retry: 'trial' });
    this.#failures.set(request.url(), failure);
  }

  // Stopped at the response: by the next request, a preflight has already gone to the other origin.
  async #stopRedirects(page: Page): Promise<void> {
    const devtools = await page.context().newCDPSession(page);
    devtools.on('Fetch.requestPaused', ({ requestId, request, resourceType, responseStatusCode, responseHeaders }) => {
      const location = responseHeaders?.find(({ name }) => name.toLowerCase() === 'location')?.value ?? '';
      const isRedirect = REDIRECTS.has(responseStatusCode ?? 0) && URL.canParse(location, request.url);
      const { origin } = new URL(isRedirect ? location : '', request.url);
      const leaves = origin !== new URL(request.url).origin;
      if (leaves && CARRIES_MESSAGES.has(resourceType.toLowerCase())) {
        this.#failures.set(origin, new TargetError('redirect', `A redirect to ${origin} was not followed`));
      }
      const sent = leaves
        ? devtools.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' })
        : devtools.send('Fetch.continueRequest', { requestId });
      // The page may have closed meanwhile.
      sent.catch(() => {});
    });
    await devtools.send('Fetch.enable', { patterns: [{ urlPattern: 'http*', requestStage: 'Response' }] });
  }
}
