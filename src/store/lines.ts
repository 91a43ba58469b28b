import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { codeOf, messageOf } from '../util/errors.js';

const CHUNK_BYTES = 1 << 16;

/** Each whole line of a file. A last line without its line feed was torn by a crash, and goes to `onTorn`. */
export function* readLines(file: string, onTorn?: () => void): Generator<string> {
  const descriptor = openSync(file, 'r');
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const decoder = new StringDecoder('utf8');
    let rest = '';
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      const lines = decoder.write(chunk.subarray(0, size)).split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      yield* lines;
    }
    if (rest !== '') onTorn?.();
  } finally {
    closeSync(descriptor);
  }
}

export function readSlice(file: string, [offset, length]: readonly [number, number]): string {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, length, offset));
  } finally {
    closeSync(descriptor);
  }
}

/** An append-only JSON Lines file. A line is with the system when `flush` returns, so a kill loses none. */
export class LineFile {
  readonly #descriptor: number;
  readonly #lines: string[] = [];
  #size: number;
  #written: number;
  #failure: Error | undefined;

  constructor(readonly file: string) {
    this.#descriptor = openSync(file, 'a+');
    const { size } = fstatSync(this.#descriptor);
    this.#size = this.#endOfLastLine(size);
    this.#written = this.#size;
    if (this.#size < size) ftruncateSync(this.#descriptor, this.#size);
  }

  /** With the lines that wait. */
  get size(): number {
    return this.#size;
  }

  /** The bytes that wait for `flush`. */
  get waiting(): number {
    return this.#size - this.#written;
  }

  /** Returns the line's offset and length in bytes. */
  append(value: unknown): [number, number] {
    const line = JSON.stringify(value);
    const length = Buffer.byteLength(line) + 1;
    this.#lines.push(line);
    this.#size += length;
    return [this.#size - length, length];
  }

  flush(): void {
    // After a part of a line, another would be joined to it.
    if (this.#failure) throw this.#failure;
    if (this.#lines.length === 0) return;
    try {
      writeFileSync(this.#descriptor, [...this.#lines.splice(0), ''].join('\n'));
    } catch (error) {
      this.#failure = writeFailure(this.file, error);
      throw this.#failure;
    }
    this.#written = this.#size;
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #endOfLastLine(size: number): number {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let end = size; end > 0; end -= CHUNK_BYTES) {
      const start = Math.max(0, end - CHUNK_BYTES);
      const found = chunk.subarray(0, readSync(this.#descriptor, chunk, 0, end - start, start)).lastIndexOf('\n');
      if (found !== -1) return start + found + 1;
    }
    return 0;
  }
}

function writeFailure(file: string, error: unknown): Error {
  const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
  const cause = isFull ? 'the disk is full' : messageOf(error);
  return new Error(`cannot write ${file}: ${cause}. What was stored is safe: make room, then go on with --resume`);
}
