import type { Page, Request, Response } from 'playwright-core';
import type { Network } from '../../core/network.js';
import { TargetError } from '../../core/target.js';
import { cachedReply, cacheHitIn } from '../../wire/cache.js';
import { httpFailure } from '../../wire/http-failure.js';
import type { Sightings } from './sightings.js';

const CARRIES_MESSAGES = new Set(['document', 'fetch', 'xhr', 'eventsource']);
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** What a page's requests say of one turn. A page shows "Something went wrong" just as it shows a reply. */
export class Traffic {
  /** Origins outside the scope that the page wanted scripts or data from. */
  readonly refused = new Set<string>();
  /** A request that sends something has been answered in full. */
  answered = false;
  /** A cache has answered the request that carried a message. */
  cached: TargetError | undefined;
  readonly #open = new Set<Request>();
  readonly #failures = new Map<string, TargetError>();
  #message = '';
  /** The sockets and event streams by which the server can speak at any time. */
  readonly #channels = new Set<object>();

  private constructor(
    private readonly network: Network,
    private readonly sightings: Sightings,
  ) {}

  static async of(page: Page, network: Network, sightings: Sightings): Promise<Traffic> {
    const traffic = new Traffic(network, sightings);
    page.on('request', (request) => traffic.#started(request));
    page.on('requestfailed', (request) => traffic.#failed(request));
    page.on('requestfinished', (request) => {
      traffic.#channels.delete(request);
      if (traffic.#open.delete(request) && request.method() !== 'GET') traffic.answered = true;
    });
    page.on('response', (response) => traffic.#responded(response));
    page.on('websocket', (socket) => {
      traffic.#noteRefusal(socket.url());
      traffic.#channels.add(socket);
      socket.on('close', () => traffic.#channels.delete(socket));
      socket.on('framereceived', ({ payload }) => traffic.#message && sightings.noteFrame(payload));
    });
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

  /** The server has answered in full, and has no way to say more unasked. */
  get isOver(): boolean {
    return this.answered && this.#channels.size === 0;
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
      this.#channels.add(request);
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

  #responded(response: Response): void {
    const [request, status] = [response.request(), response.status()];
    if (!this.#open.has(request)) return;
    const isData = this.#message !== '' && request.resourceType() !== 'document';
    // The browser has no body of a request that the page broke off.
    const body = isData ? response.text().catch(() => '') : undefined;
    void body?.then((text) => this.sightings.noteBody(text, response.headers()['content-type']));
    const cacheHit = isData && this.#holdsMessage(request) && cacheHitIn(response.headers());
    if (cacheHit) this.cached ??= cachedReply(cacheHit);
    const isAside = status === 404 && request.method() === 'GET' && !request.isNavigationRequest();
    if (status < 400 || isAside) {
      // The page has tried again, perhaps with a fresh token.
      this.#failures.delete(request.url());
      return;
    }
    const fail = (text: string): void => {
      const failure = httpFailure(status, text, response.headers()['retry-after']);
      // The page now shows the message, so it cannot be typed into the same one again.
      this.#failures.set(request.url(), failure.retriedAs('trial'));
    };
    fail('');
    // The body of a 429 may say how long to wait, or that the quota is spent.
    if (status === 429) void body?.then((text) => this.#failures.has(request.url()) && fail(text));
    // A page that does not read an error's body leaves its request unfinished.
    this.#open.delete(request);
  }

  #failed(request: Request): void {
    const reason = request.failure()?.errorText ?? '';
    this.#channels.delete(request);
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
