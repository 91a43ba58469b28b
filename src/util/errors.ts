import { closest, distance } from 'fastest-levenshtein';

/** One thing wrong with what the user gave us. */
export interface Problem {
  message: string;
  file?: string;
  line?: number;
  field?: string;
}

export function describeProblem({ file, line, field, message }: Problem): string {
  const place = file !== undefined && line !== undefined ? `${file}:${line}` : file;
  return [place, field, message].filter(Boolean).join(': ');
}

/** Wrong usage, config, probe file or scope: exit 2, and nothing was sent. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
  readonly problems: readonly Problem[];

  constructor(problems: string | readonly Problem[]) {
    const list = typeof problems === 'string' ? [{ message: problems }] : problems;
    super(list.map(describeProblem).join('\n'));
    this.problems = list;
  }
}

/** A config with faults. `probes` is its list, or empty if that is one of them; those files can still be checked. */
export class ConfigError extends UsageError {
  constructor(
    problems: readonly Problem[],
    readonly probes: readonly string[],
    readonly directory: string,
  ) {
    super(problems);
  }
}

/** `Promise.all`, but the user hears of every problem at once. */
export async function gather<const Steps extends readonly unknown[]>(
  steps: Steps,
): Promise<{ -readonly [Index in keyof Steps]: Awaited<Steps[Index]> }> {
  const errors = (await Promise.allSettled(steps)).flatMap((step): unknown[] =>
    step.status === 'rejected' ? [step.reason] : [],
  );
  if (errors.length > 0 && errors.every((error) => error instanceof UsageError)) {
    throw new UsageError(errors.flatMap((error) => error.problems));
  }
  return Promise.all(steps);
}

/** A sentence that names the valid value nearest to a wrong one. */
export function didYouMean(given: string, valid: readonly string[]): string {
  if (valid.length === 0) return '';
  const typed = given.slice(0, 100).toLowerCase();
  // By edit distance alone, a shortened name is nearer to any short one than to its own.
  const longer = typed.length >= 3 ? valid.filter((name) => name.toLowerCase().startsWith(typed)) : [];
  const nearest = closest(typed, valid);
  const isSlip = distance(typed, nearest) <= 1;
  return `Did you mean "${isSlip || longer.length === 0 ? nearest : closest(typed, longer)}"?`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
