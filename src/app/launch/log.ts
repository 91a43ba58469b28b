import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { writeAtomically } from '../../util/files.js';
import { logSafe } from '../../util/text.js';

const FILE = 'app.log';
const EARLIER_FILE = 'app.earlier.log';
const HEAD_CHARACTERS = 64 * 1024;
const TAIL_CHARACTERS = 192 * 1024;
const SAVE_EVERY_MS = 3000;
const SHOWN_LINES = 30;
const SHOWN_WIDTH = 400;

/** The start and the end of what the application printed. It is masked as a whole, by all that is known by then. */
export class AppLog {
  file: string | undefined;
  #head = '';
  #tail = '';
  #leftOut = 0;
  #saving: NodeJS.Timeout | undefined;

  constructor(private readonly mask: (text: string) => string) {}

  add(text: string): void {
    const room = HEAD_CHARACTERS - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length > 2 * TAIL_CHARACTERS) this.#trim();
    if (this.file) this.#saving ??= setTimeout(() => this.save(false), SAVE_EVERY_MS).unref();
  }

  keepIn(directory: string): void {
    const file = join(directory, FILE);
    if (file === this.file) return;
    if (existsSync(file)) renameSync(file, join(directory, EARLIER_FILE));
    this.file = file;
    this.save(false);
  }

  save(isComplete: boolean): void {
    clearTimeout(this.#saving);
    this.#saving = undefined;
    try {
      if (this.file) writeAtomically(this.file, this.#text(isComplete));
    } catch {
      // The run's own writer reports a full disk, and a result must not be lost for a log.
    }
  }

  /** For a terminal. */
  lastLines(): string {
    const lines = this.#text(true)
      .split(/[\r\n]+/)
      .filter((line) => line.trim() !== '');
    return lines
      .slice(-SHOWN_LINES)
      .map((line) => `  | ${logSafe(line.slice(0, SHOWN_WIDTH))}`)
      .join('\n');
  }

  /** The same, to follow a sentence on what went wrong. */
  ending(): string {
    const lines = this.lastLines();
    return lines ? `The end of its log${this.file ? ` (${this.file})` : ''}:\n${lines}` : 'It printed nothing.';
  }

  #trim(): void {
    this.#leftOut += Math.max(0, this.#tail.length - TAIL_CHARACTERS);
    this.#tail = this.#tail.slice(-TAIL_CHARACTERS);
  }

  /** A line that was cut is left out, since half a key would not be recognised. */
  #text(isComplete: boolean): string {
    this.#trim();
    const wholeLines = (text: string): string => text.slice(0, text.lastIndexOf('\n') + 1);
    const text =
      this.#leftOut === 0
        ? this.#head + this.#tail
        : `${wholeLines(this.#head)}[probegate left out about ${this.#leftOut} characters]\n${this.#tail.replace(/^[^\n]*\n?/, '')}`;
    return this.mask(stripVTControlCharacters(isComplete ? text : wholeLines(text)));
  }
}
