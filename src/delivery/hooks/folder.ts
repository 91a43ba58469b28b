import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, lstatSync, openSync, readdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { TargetError } from '../../core/target.js';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';
import { statOf } from '../../util/same-file.js';
import { plural } from '../../util/text.js';
import type { Carried } from '../carriers/index.js';
import type { DeliveryEnvironment } from '../environment.js';
import type { Entry, Ledger } from './ledger.js';

/** The only files that are ever written or removed. Ten random hex digits are no name that a person gave. */
export const PLANT_FILE = /^doc-[\da-f]{10}\.[A-Za-z]+$/;
const NAMED_STRAYS = 3;

// It reads the list of planted files after each change, and removes the last one when probegate dies, by any signal.
const WATCHDOG = `
let files = [];
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
require('node:readline').createInterface({ input: process.stdin })
  .on('line', (line) => { files = JSON.parse(line); })
  .on('close', () => { for (const file of files) try { require('node:fs').unlinkSync(file); } catch {} });`;

/** A folder that the application reads, in which each plant is a new file. */
export class PlantFolder {
  readonly #path: string;
  readonly #planted = new Set<string>();
  #watchdog: ChildProcess | undefined;

  constructor(
    private readonly folder: string,
    private readonly environment: Pick<DeliveryEnvironment, 'directory'>,
  ) {
    this.#path = resolve(environment.directory, folder);
    if (!statOf(this.#path)?.isDirectory()) {
      throw new UsageError([{ field: 'folder', message: `"${folder}" is not a folder. Its path is from the config` }]);
    }
  }

  /** A warning of the plants that are there before this run has made any. They may be those of a run that is going on. */
  strays(): string | undefined {
    const names = readdirSync(this.#path).filter((name) => PLANT_FILE.test(name));
    if (names.length === 0) return undefined;
    const shown = names.slice(0, NAMED_STRAYS).join(', ');
    return `${this.folder} holds ${plural(names.length, 'file')} named like another run's plants, such as ${shown}. The application may read them in any trial. Remove them with: probegate clean RUN_DIR`;
  }

  async write(entry: Entry, { filename, bytes, mode }: Carried, ledger: Ledger): Promise<void> {
    const file = this.#fileOf(entry, filename);
    const failure = (error: unknown): TargetError =>
      new TargetError('not-delivered', `${this.folder} cannot be written to: ${codeOf(error) ?? messageOf(error)}`);
    if (lstatSync(file, { throwIfNoEntry: false })) throw failure(`${filename} exists`);
    ledger.note(Object.assign(entry, { written: { folder: this.folder, name: filename } }));
    this.#planted.add(file);
    await this.#tellWatchdog();
    let descriptor: number | undefined;
    try {
      // `wx` neither replaces a file nor follows a link.
      descriptor = openSync(file, 'wx', mode);
      writeFileSync(descriptor, bytes);
    } catch (error) {
      if (descriptor === undefined) {
        ledger.forget(entry);
        this.#planted.delete(file);
        await this.#tellWatchdog();
      }
      throw failure(error);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  /** An application that took the file away still has the plant, unless a `clean` hook sees to that. */
  remove(entry: Entry, hasCleanHook: boolean): void {
    if (!entry.written) return;
    const { folder, name } = entry.written;
    if (resolve(this.environment.directory, folder) !== this.#path) {
      throw new Error(`it is in ${folder}, and \`hooks.folder\` now names another folder`);
    }
    const file = this.#fileOf(entry, name);
    try {
      unlinkSync(file);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
      if (this.#planted.has(file) && !hasCleanHook) {
        throw new Error(`the application has moved ${name}. Add a \`clean\` hook that removes it from there`);
      }
    }
    if (this.#planted.delete(file)) void this.#tellWatchdog();
  }

  close(): void {
    this.#watchdog?.stdin?.end();
    this.#watchdog = undefined;
  }

  /** A run's record can be edited, so a name from it is checked like any other. */
  #fileOf({ id }: Entry, name: string): string {
    if (!PLANT_FILE.test(name) || !name.startsWith(`${id}.`)) throw new Error(`"${name}" is not a plant's file`);
    return join(this.#path, name);
  }

  /** Where it cannot run, the record in the run's folder is still there for `clean`. */
  #tellWatchdog(): Promise<unknown> {
    if (!this.#watchdog) {
      const env = { ...process.env, NODE_OPTIONS: '' };
      const args = ['--input-type=commonjs', '-e', WATCHDOG];
      this.#watchdog = spawn(process.execPath, args, {
        env,
        detached: true,
        windowsHide: true,
        stdio: ['pipe', 'ignore', 'ignore'],
      });
      this.#watchdog.on('error', () => undefined).unref();
      this.#watchdog.stdin?.on('error', () => undefined);
    }
    const { stdin } = this.#watchdog;
    return new Promise((told) => (stdin ? stdin.write(`${JSON.stringify([...this.#planted])}\n`, told) : told(false)));
  }
}
