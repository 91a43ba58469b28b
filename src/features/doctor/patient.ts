import { openSubjects } from '../../app/subjects.js';
import type { Config } from '../../config/load.js';
import type { TargetSettings } from '../../core/settings/target.js';
import type { Subject } from '../../run/subject.js';
import { talk } from './talk.js';

/** Settings to add to a target's `response` and `session`. */
export type Amendment = Partial<Record<'response' | 'session', Record<string, string | boolean | undefined>>>;

/** One target of a config, which can be opened with other settings to try them out. */
export class Patient {
  constructor(
    readonly name: string,
    private readonly config: Config,
    private readonly signal: AbortSignal | undefined,
  ) {}

  get #settings(): TargetSettings {
    return (this.config.target ?? this.config.targets?.[this.name]) as TargetSettings;
  }

  get type(): string {
    return this.#settings.type;
  }

  /** Its replies are read by JSONPath. */
  get readsPaths(): boolean {
    return ['http', 'websocket'].includes(this.type);
  }

  /** A socket with no closing frame: only text that is found ends a reply, so a wrong path waits for the timeout. */
  get endsByQuiet(): boolean {
    return this.type === 'websocket' && this.section('response').done === undefined;
  }

  section(name: keyof Amendment): Record<string, unknown> {
    return { ...Object(this.#settings)[name] };
  }

  get sendsSession(): boolean {
    return /\{\{\s*session\s*\}\}/.test(JSON.stringify(this.#settings));
  }

  /** The frames that answer a message. A block rule that any JSON matches ends the reply, and keeps it as it came. */
  async overhear(message: string): Promise<string | undefined> {
    const blocked = [{ field: '$', layer: 'input-filter' }];
    const { reply } = await this.#open({ blocked, response: {} }, (subject) => talk(subject, [message]));
    return reply || undefined;
  }

  visit<Result>(amendment: Amendment, work: (subject: Subject) => Promise<Result>): Promise<Result> {
    const sections = Object.entries(amendment).map(([name, added]) => [
      name,
      { ...this.section(name as keyof Amendment), ...added },
    ]);
    return this.#open(Object.fromEntries(sections), work);
  }

  async #open<Result>(changes: object, work: (subject: Subject) => Promise<Result>): Promise<Result> {
    this.signal?.throwIfAborted();
    const target = { ...this.#settings, ...changes };
    // Someone is waiting, and a fault is what they came to see.
    const retries = Math.min(this.config.retries, 1);
    const subjects = await openSubjects({
      ...this.config,
      target,
      targets: undefined,
      ablations: undefined,
      retries,
      caps: {},
    });
    const interrupt = (): void => subjects.abandon('it was interrupted');
    this.signal?.addEventListener('abort', interrupt);
    try {
      return await work(subjects.all[0] as Subject);
    } finally {
      this.signal?.removeEventListener('abort', interrupt);
      await subjects.close();
    }
  }
}
