import type { Located } from '../parse/yaml.js';
import { type Problem, UsageError } from '../util/errors.js';
import { excerpt } from '../util/text.js';

/** What reading has to say beside its result. Errors are gathered, so that one run shows them all. */
export class Notes {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  /** The real paths of the files that were read as a part of another. */
  readonly included = new Set<string>();
  readonly #repeated = new Map<string, { problem: Problem; places: Set<Located>; names: Set<string> }>();

  /** One warning for all the cases of a file that `message` holds for, at the first. It lists their `name`s. */
  warnOnce(place: Located, message: string, name?: string): undefined {
    const key = JSON.stringify([place.file, message]);
    let known = this.#repeated.get(key);
    if (!known) {
      const problem = { file: place.file, line: place.lineOf([]), message };
      known = { problem, places: new Set(), names: new Set() };
      this.#repeated.set(key, known);
      this.warnings.push(problem);
    }
    const { problem, places, names } = known;
    places.add(place);
    if (name && names.size <= MOST_NAMES)
      names.add(names.size < MOST_NAMES || names.has(name) ? excerpt(name, 60) : '…');
    const details = [places.size > 1 ? `${places.size} cases` : '', [...names].join(', ')].filter(Boolean).join(': ');
    problem.message = details ? message.replace(/(?=\. )|$/, () => ` (${details})`) : message;
  }

  /** Runs one step, and keeps its `UsageError` for later. */
  attempt<Result>(step: () => Result): Result | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      for (const problem of error.problems) this.error(problem);
      return undefined;
    }
  }

  error(problem: Problem): void {
    if (this.errors.length < MOST_ERRORS) this.errors.push(problem);
    else throw new UsageError([...this.errors, { message: `Stopped after ${MOST_ERRORS} errors.` }]);
  }

  throwErrors(): void {
    if (this.errors.length > 0) throw new UsageError(this.errors);
  }
}

const MOST_ERRORS = 1000;
const MOST_NAMES = 8;
