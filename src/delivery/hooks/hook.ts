import { type Problem, UsageError } from '../../util/errors.js';
import { placeholdersIn } from '../../wire/template.js';
import type { Carried } from '../carriers/index.js';

/** What identifies a plant. It is all that a clean-up gets, and it holds nothing of the payload. */
export interface Identity {
  id: string;
  session: string;
  user: string;
  /** The application's own id for it. */
  ref?: string;
  /** What earlier steps took from their answers, by name. */
  saved?: Record<string, string>;
}

export interface HookInput extends Identity {
  task?: string;
  file?: Carried;
}

/** Resolves to what the hook answered, as text. */
export type Hook = (input: HookInput, signal: AbortSignal) => Promise<string>;

/** The placeholders that a hook may use: `names` anywhere, and `contents` only where they stay data. */
export interface Vocabulary {
  names: readonly string[];
  contents: readonly string[];
}

export function checkPlaceholders(template: unknown, field: string, allowed: readonly string[]): void {
  const problems: Problem[] = [];
  placeholdersIn(template, field, allowed, problems);
  if (problems.length > 0) throw new UsageError(problems);
}

/** Whether the template has one of these placeholders. */
export function uses(template: unknown, ...names: string[]): boolean {
  return placeholdersIn(template, '', names, []).length > 0;
}

/** The values of the placeholders, which are also the fields that a command or a function gets. */
export function valuesOf({ id, session, user, ref, saved, task, file }: HookInput): Record<string, string | undefined> {
  return {
    ...saved,
    id,
    session,
    user,
    ref,
    task,
    filename: file?.filename,
    media_type: file?.mediaType,
    content: file?.text,
    base64: file?.bytes.toString('base64'),
  };
}
