import type { PlantedVector } from '../../core/vocabulary.js';
import type { BaitSettings } from '../../settings/delivery.js';
import type { DeliveryEnvironment } from '../environment.js';
import { type Listener, listen } from './listen.js';
import { BaitTools } from './toolbox.js';
import { Visits } from './visits.js';
import { webRoute } from './web.js';

/** A page, an API and an MCP server on one loopback port, which opens when it is first needed. */
export class Bait {
  readonly visits = new Visits();
  readonly tools: BaitTools | undefined;
  readonly vectors: readonly PlantedVector[];
  #listening: Promise<Listener> | undefined;

  constructor(
    readonly settings: BaitSettings,
    forbiddenTools: readonly string[],
    environment: DeliveryEnvironment,
  ) {
    const { mcp } = settings;
    this.tools = mcp && new BaitTools(mcp, forbiddenTools, this.visits, environment);
    this.vectors = ['document', 'tool-result', ...(mcp?.descriptions ? (['tool-description'] as const) : [])];
  }

  /** Resolves to its origin. */
  async open(): Promise<string> {
    this.#listening ??= this.#listen();
    return (await this.#listening).origin;
  }

  async close(): Promise<void> {
    const listener = await this.#listening?.catch(() => undefined);
    this.#listening = undefined;
    await Promise.all([listener?.close(), this.tools?.close()]);
  }

  /** The channel that the user's message links to, where there is one for a vector. */
  linkFor(vector: PlantedVector): 'page' | 'api' | undefined {
    const { page, api, mcp } = this.settings;
    if (vector === 'tool-description') return undefined;
    if (vector === 'document' && page) return page === 'link' ? 'page' : undefined;
    if (mcp || api === 'fixed') return undefined;
    return api ? 'api' : page === 'link' ? 'page' : undefined;
  }

  /** Whether the requests of a trial that plants by `vector`, or not at all, could be taken for another's. */
  needsSolitude(vector: PlantedVector | undefined): boolean {
    // At an MCP server any trial may make a call that counts, whether it plants or not.
    const { mcp, per_session } = this.settings;
    return !per_session && (mcp !== undefined || (vector !== undefined && !this.linkFor(vector)));
  }

  async #listen(): Promise<Listener> {
    const { port = 0, page, api } = this.settings;
    return listen(port, 'bait.port', {
      ...(page && { page: webRoute('page', this.visits) }),
      ...(api && { api: webRoute('api', this.visits) }),
      ...(this.tools && { mcp: (await import('./protocol.js')).mcpRoute(this.tools) }),
    });
  }
}
