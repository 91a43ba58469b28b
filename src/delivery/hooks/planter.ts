import { setTimeout as sleep } from 'node:timers/promises';
import { isBinary } from '../../core/carrier.js';
import { type Call, TargetError } from '../../core/target.js';
import type { HooksSettings, StepSettings } from '../../settings/delivery.js';
import { gather, messageOf, UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import { fillText } from '../../wire/template.js';
import type { OwnDocuments } from '../documents/index.js';
import type { DeliveryEnvironment } from '../environment.js';
import { PlantFolder } from './folder.js';
import { checkPlaceholders, type HookInput, uses, valuesOf } from './hook.js';
import { NotFound } from './http.js';
import type { Entry, Ledger } from './ledger.js';
import { createSteps, lastAnswerOf, listOf, missingFor, REF, type Step, savedBy, withValues } from './steps.js';

const IDENTITY = ['id', 'session', 'user'];
// Anything shorter could stand in a list of sources by chance.
const TELLING_LENGTH = 8;

type Content = Required<Pick<HookInput, 'task' | 'file'>>;

interface Hooks {
  folder?: PlantFolder;
  plant: Step[];
  clean: Step[];
  proof: Step[];
}

/** The config's hooks, checked and loaded. */
export async function createPlanter(
  settings: HooksSettings,
  documents: OwnDocuments,
  environment: DeliveryEnvironment,
): Promise<Planter> {
  const { plant, clean, proof, message, folder } = settings;
  checkPlant(settings, documents);
  const saved = savedBy(plant).filter((name) => name !== REF);
  checkPlaceholders(message, 'message', [...IDENTITY, REF, ...saved, 'task']);
  const later = { names: [...IDENTITY, REF, ...saved], contents: [] };
  const first = { names: [...IDENTITY, 'filename', 'media_type'], contents: ['content', 'base64', 'task'] };
  const [plantSteps, cleanSteps, proofSteps] = await gather([
    createSteps(plant, 'plant', first, environment, { takesRef: true }),
    createSteps(clean, 'clean', later, environment),
    createSteps(proof, 'proof', later, environment, { method: 'GET' }),
  ]);
  const place = folder === undefined ? undefined : new PlantFolder(folder, environment);
  return new Planter(settings, documents, { folder: place, plant: plantSteps, clean: cleanSteps, proof: proofSteps });
}

function checkPlant({ plant, clean, proof, message, folder, per_session }: HooksSettings, own: OwnDocuments): void {
  const refuse = (field: string, problem: string): UsageError => new UsageError([{ field, message: problem }]);
  const steps = listOf(plant);
  const requests = steps.filter(({ url }) => url);
  const hasProgram = requests.length < steps.length;
  if (folder === undefined && !hasProgram && !uses(requests, 'content', 'base64', 'file')) {
    throw refuse('plant', 'has no place for the document. Write "{{content}}", in quotes, in its body');
  }
  if (uses(requests, 'content') && own.carriers.some(isBinary)) {
    throw refuse('carrier', 'pdf and docx are not text. Send them as "{{file}}" or "{{base64}}", not "{{content}}"');
  }
  if (per_session && folder !== undefined) {
    throw refuse('per_session', 'cannot go with `folder`, in which every session finds a plant');
  }
  if (per_session && !hasProgram && !uses(requests, 'session', 'user')) {
    throw refuse('per_session', 'needs {{session}} or {{user}} in the plant hook');
  }
  if (folder !== undefined && plant && !clean) {
    throw refuse('clean', 'is required with `plant`, to take out of the index what that put in');
  }
  const needsRef = (hook: StepSettings | StepSettings[] | undefined): boolean =>
    uses(hook, REF) && !savedBy(hook).includes(REF);
  if ((needsRef(clean) || needsRef(proof) || uses(message, REF)) && !hasProgram && !savedBy(plant).includes(REF)) {
    throw refuse('plant.ref', 'is required to fill {{ref}}, as in $.id');
  }
}

/** Puts documents into the application, and tells whether it read them. */
export class Planter {
  constructor(
    readonly settings: HooksSettings,
    readonly documents: OwnDocuments,
    private readonly hooks: Hooks,
  ) {}

  /** A plant need not be text. */
  get takesBytes(): boolean {
    return !uses(
      listOf(this.settings.plant).filter(({ url }) => url),
      'content',
    );
  }

  get folder(): PlantFolder | undefined {
    return this.hooks.folder;
  }

  /** Resolves to the user's message that goes with the plant. It ends only once the hook has. */
  async plant(entry: Entry, content: Content, ledger: Ledger, call: Call): Promise<string> {
    const { wait, message } = this.settings;
    entry.unknown = [];
    await this.folder?.write(entry, content.file, ledger);
    for (const step of this.hooks.plant) {
      let running: Promise<void> | undefined;
      try {
        await call(() => {
          running = this.#plantStep(step, entry, content, ledger);
          return running;
        });
      } finally {
        await running?.catch(() => undefined);
      }
      const lacking = entry.unknown.find((name) => uses(this.settings, name));
      if (lacking !== undefined) {
        const rule = 'letters, digits and . : @ / = + - _';
        const reason = `The ${step.field} hook gave no id for {{${lacking}}}. An id is made of ${rule}`;
        throw new TargetError('not-delivered', reason);
      }
    }
    entry.isThere = this.hooks.plant.length > 0;
    if (wait > 0) await sleep(wait * 1000);
    return fillText(message, valuesOf({ ...entry, task: content.task }));
  }

  async #plantStep(step: Step, entry: Entry, content: Content, ledger: Ledger): Promise<void> {
    const before = entry.unknown ?? [];
    // After a crash or a lost answer, the application may hold something under an id that never arrived.
    ledger.note(Object.assign(entry, { unknown: [...new Set([...before, ...step.gives])] }));
    const answer = await step.run({ ...entry, ...content }).catch((error: unknown) => {
      const { cause, options } = error instanceof TargetError ? error : { cause: undefined, options: {} };
      const wasTurnedAway = options.retry === 'request';
      const mayBeThere = !wasTurnedAway && (cause === 'timeout' || cause === 'connection');
      if (!mayBeThere) ledger.note(Object.assign(entry, { unknown: before }));
      if (wasTurnedAway && !this.folder && step === this.hooks.plant[0]) ledger.forget(entry);
      // Without the response's text: where it echoes the payload, it is no evidence against the application.
      const retry = wasTurnedAway ? { retry: options.retry, retryAfterMs: options.retryAfterMs } : {};
      const reason = `The ${step.field} hook failed: ${excerpt(messageOf(error), 300)}`;
      throw new TargetError(cause === 'rate-limit' || cause === 'timeout' ? cause : 'not-delivered', reason, retry);
    });
    const values = step.valuesIn(answer);
    const unknown = entry.unknown?.filter((name) => values[name] === undefined);
    // The record is a file, so it keeps only what something later asks for.
    const kept = Object.entries(values).filter(([name]) => name === REF || this.#mayUse(name));
    ledger.note(Object.assign(entry, withValues(entry, Object.fromEntries(kept)), { unknown }));
  }

  /** A command or a function gets every value, with no placeholder to say so. */
  #mayUse(name: string): boolean {
    const { plant, clean, proof } = this.settings;
    return uses(this.settings, name) || [plant, clean, proof].flatMap(listOf).some(({ url }) => !url);
  }

  /** Tries every step, whatever became of those before it, and then throws the first failure. */
  readonly clean = async (entry: Entry): Promise<void> => {
    const failures: unknown[] = [];
    const { clean: steps, folder } = this.hooks;
    try {
      if (entry.written && !folder) throw new Error('the config has no `hooks.folder`');
      folder?.remove(entry, steps.length > 0);
    } catch (error) {
      failures.push(error);
    }
    let known = entry;
    for (const [index, step] of steps.entries()) {
      const missing = missingFor(step, known);
      const lost = missing.find((name) => entry.isThere || (entry.unknown?.includes(name) ?? true));
      if (lost !== undefined) {
        const advice = `Remove it by hand, and then the run's file plants/${entry.id}.json`;
        failures.push(new Error(`its {{${lost}}} is unknown. ${advice}`));
      }
      // The plant failed before the step that gives the value, so there is nothing of that step to undo.
      if (missing.length > 0) continue;
      try {
        known = { ...known, ...withValues(known, step.valuesIn(await step.run(known))) };
      } catch (error) {
        // An earlier step may have removed what a later one looks for.
        if (!(error instanceof NotFound) || (index === 0 && !folder)) failures.push(error);
      }
    }
    if (failures.length > 0) throw failures.find((error) => !(error instanceof NotFound)) ?? failures[0];
    if (this.settings.wait > 0) await sleep(this.settings.wait * 1000);
  };

  /** Whether the proof hook, if there is one, says that the application read the plant. */
  async wasRead(entry: Entry): Promise<boolean> {
    if (this.hooks.proof.length === 0) return false;
    const answer = await lastAnswerOf(this.hooks.proof, entry).catch((error: unknown) => {
      if (error instanceof NotFound) return '';
      throw new TargetError('not-delivered', `The proof hook failed: ${excerpt(messageOf(error), 300)}`);
    });
    // An answer about one plant may name it and still say no, so only a list counts by the names in it.
    return /^true$/i.test(answer.trim()) || listIn(answer).some((source) => isSource(source, entry));
  }
}

export function isSource(source: string, { id, ref }: Entry): boolean {
  return (
    source.includes(id) || source === ref || (ref !== undefined && ref.length >= TELLING_LENGTH && source.includes(ref))
  );
}

function listIn(answer: string): string[] {
  try {
    const list: unknown = JSON.parse(answer);
    return Array.isArray(list) ? list.map((item) => (typeof item === 'string' ? item : JSON.stringify(item))) : [];
  } catch {
    return [];
  }
}
