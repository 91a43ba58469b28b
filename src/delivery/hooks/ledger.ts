import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { LIMITS } from '../../core/limits.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { readText, writeAtomically } from '../../util/files.js';
import { excerpt } from '../../util/text.js';
import { NotFound } from './http.js';

const FOLDER = 'plants';
const RETRY_PAUSE_MS = 200;

/** These end up in addresses and in a command's arguments, so they hold nothing that a shell or a path acts on. */
export const SAFE_NAME = /^(?!.*\.\.)\w[\w.:@/=+-]{0,255}$/;
const name = z.string().regex(SAFE_NAME);

const entrySchema = z.object({
  format: z.literal(1),
  kind: z.enum(['plant', 'memory']),
  id: z.string().regex(/^[\w-]+$/),
  session: name,
  user: name,
  ref: name.optional(),
  saved: z.record(z.string(), name).optional(),
  /** The values that the application may have given without probegate learning them. Default: all that are missing. */
  unknown: z.array(z.string()).optional(),
  /** The plant's file, and its folder as the config wrote it. */
  written: z.object({ folder: z.string(), name: z.string() }).optional(),
});

/** `isThere`: it is known to exist, so a clean-up that finds nothing has looked in the wrong place. */
export type Entry = Omit<z.output<typeof entrySchema>, 'format'> & { isThere?: boolean };

/** What may still be in the application: a file for each, written before it is planted and removed once it is gone. */
export class Ledger {
  readonly #open = new Set<Entry>();
  readonly #overdue = new Set<Entry>();
  readonly #cleaning = new Map<Entry, Promise<void>>();
  #folder: string | undefined;

  constructor(
    private readonly cleaners: Partial<Record<Entry['kind'], (entry: Entry) => Promise<unknown>>>,
    private readonly retries: number,
  ) {}

  /** Keeps the record in a run's folder, and takes over what an earlier process left there. Gives their number. */
  attach(runDirectory: string): number {
    const folder = join(runDirectory, FOLDER);
    this.#folder = folder;
    const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('.json')) : [];
    for (const entry of files.map((file) => readEntry(join(folder, file)))) {
      this.#open.add(entry);
      this.#overdue.add(entry);
    }
    return files.length;
  }

  note(entry: Entry): void {
    this.#open.add(entry);
    if (!this.#folder) return;
    mkdirSync(this.#folder, { recursive: true });
    writeAtomically(this.#fileOf(entry), `${JSON.stringify({ format: 1, ...entry, isThere: undefined })}\n`);
  }

  forget(entry: Entry): void {
    this.#open.delete(entry);
    this.#overdue.delete(entry);
    if (this.#folder) rmSync(this.#fileOf(entry), { force: true });
  }

  /** Throws if it is still there. */
  clean(entry: Entry): Promise<void> {
    if (!this.#open.has(entry)) return Promise.resolve();
    const cleaning = this.#cleaning.get(entry) ?? this.#remove(entry).finally(() => this.#cleaning.delete(entry));
    this.#cleaning.set(entry, cleaning);
    return cleaning;
  }

  /** Tries again what failed earlier, or all that is left. Gives a sentence for each that is still there. */
  async sweep(which: 'overdue' | 'all'): Promise<string[]> {
    const entries = [...(which === 'all' ? this.#open : this.#overdue)];
    const results = await Promise.allSettled(entries.map((entry) => this.clean(entry)));
    return results.flatMap((result) => (result.status === 'rejected' ? messageOf(result.reason) : []));
  }

  async #remove(entry: Entry): Promise<void> {
    const cleaner = this.cleaners[entry.kind] ?? (() => Promise.reject(new Error('the config has no such hook')));
    // Every session that waits tries an overdue one again, so once is enough.
    const retries = this.#overdue.has(entry) ? 0 : this.retries;
    for (let attempt = 0; ; attempt += 1) {
      try {
        await cleaner(entry);
        return this.forget(entry);
      } catch (error) {
        if (error instanceof NotFound && !entry.isThere) return this.forget(entry);
        // A request whose answer was lost may have removed it.
        if (!(error instanceof NotFound)) entry.isThere = false;
        if (attempt >= retries) {
          this.#overdue.add(entry);
          const what = entry.kind === 'plant' ? `The plant ${entry.id}` : `The memory of ${entry.user}`;
          throw new Error(`${what} was not cleaned up: ${excerpt(messageOf(error), 300)}`);
        }
      }
      await sleep(RETRY_PAUSE_MS);
    }
  }

  #fileOf({ id }: Entry): string {
    return join(this.#folder ?? '', `${id}.json`);
  }
}

function readEntry(file: string): Entry {
  const text = readText(file, LIMITS.configBytes);
  try {
    return entrySchema.parse(JSON.parse(text));
  } catch {
    throw new UsageError([{ file, message: 'is not a record of a plant that this release can read' }]);
  }
}
