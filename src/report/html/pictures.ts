import type { StoredRun } from '../../core/run.js';
import type { SentFile } from '../../core/transcript.js';

const SHOWN_TYPES = ['image/png', 'image/jpeg'];

/** The pictures that a report shows, each once, until their room is used up. */
export class Pictures {
  /** Data URLs, as JSON. */
  readonly list: string[] = [];
  readonly #places = new Map<string, number>();

  constructor(
    private readonly run: Pick<StoredRun, 'file'>,
    private room: number,
  ) {}

  /** The picture's place in the list. Undefined for another file, or one that is not kept or has no room. */
  placeOf(file: SentFile): number | undefined {
    const known = this.#places.get(file.sha256);
    if (known !== undefined || !SHOWN_TYPES.includes(file.media_type)) return known;
    const bytes = file.size < this.room ? this.run.file?.(file) : undefined;
    const entry = bytes && JSON.stringify(`data:${file.media_type};base64,${bytes.toString('base64')}`);
    if (!entry || entry.length >= this.room) return undefined;
    this.room -= entry.length + 1;
    this.#places.set(file.sha256, this.list.length);
    return this.list.push(entry) - 1;
  }
}
