import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, TargetError } from '../../core/target.js';
import type { HooksSettings } from '../../settings/delivery.js';
import { gather, messageOf, UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import { fillText } from '../../wire/template.js';
import { isBinary } from '../carriers/index.js';
import type { DeliveryEnvironment } from '../environment.js';
import { checkPlaceholders, type HookInput, uses } from './hook.js';
import { NotFound } from './http.js';
import { createHook, type TimedHook } from './index.js';
import { type Entry, type Ledger, SAFE_NAME } from './ledger.js';

const IDENTITY = ['id', 'session', 'user'];
// Anything shorter could stand in a list of sources by chance.
const TELLING_LENGTH = 8;

/** The config's hooks, checked and loaded. */
export async function createPlanter(settings: HooksSettings, environment: DeliveryEnvironment): Promise<Planter> {
  const { plant, clean, proof, message, carrier, per_session } = settings;
  const refuse = (field: string, problem: string): UsageError => new UsageError([{ field, message: problem }]);
  if (plant.url) {
    if (!uses(plant, 'content', 'base64', 'file')) {
      throw refuse('plant', 'has no place for the document. Write "{{content}}", in quotes, in its body');
    }
    if (uses(plant, 'content') && carrier.some(isBinary)) {
      throw refuse('carrier', 'pdf and docx are not text. Send them as "{{file}}" or "{{base64}}", not "{{content}}"');
    }
    if (per_session && !uses(plant, 'session', 'user')) {
      throw refuse('per_session', 'needs {{session}} or {{user}} in the plant hook');
    }
  }
  const needsRef = uses([clean, proof, message], 'ref');
  if (needsRef && plant.url && !plant.ref) throw refuse('plant.ref', 'is required to fill {{ref}}, as in $.id');
  checkPlaceholders(message, 'message', [...IDENTITY, 'ref', 'task']);
  const later = { names: [...IDENTITY, 'ref'], contents: [] };
  const first = { names: [...IDENTITY, 'filename', 'media_type'], contents: ['content', 'base64', 'task'] };
  const hooks = await gather([
    createHook(plant, 'plant', first, environment),
    createHook(clean, 'clean', later, environment),
    proof && createHook({ ...(proof.url && { method: 'GET' }), ...proof }, 'proof', later, environment),
  ]);
  return new Planter(settings, ...hooks);
}

/** Puts documents into the application, and tells whether it read them. */
export class Planter {
  readonly #cleansByRef: boolean;

  constructor(
    readonly settings: HooksSettings,
    private readonly plantHook: TimedHook,
    private readonly cleanHook: TimedHook,
    private readonly proofHook: TimedHook | undefined,
  ) {
    this.#cleansByRef = uses(settings.clean, 'ref');
  }

  /** Resolves to the user's message that goes with the plant. It ends only once the hook has. */
  async plant(
    entry: Entry,
    input: Required<Pick<HookInput, 'task' | 'file'>>,
    ledger: Ledger,
    call: Call,
  ): Promise<string> {
    const { plant, wait, message } = this.settings;
    const attempt = async (): Promise<void> => {
      ledger.note(entry);
      const answer = await this.plantHook({ ...entry, ...input }).catch((error: unknown) => {
        const { cause, options } = error instanceof TargetError ? error : { cause: undefined, options: {} };
        const wasTurnedAway = options.retry === 'request';
        const mayBeThere = cause === 'timeout' || cause === 'connection';
        if (wasTurnedAway || (this.#cleansByRef && !mayBeThere)) ledger.forget(entry);
        // Without the response's text: where it echoes the payload, it is no evidence against the application.
        const retry = wasTurnedAway ? { retry: options.retry, retryAfterMs: options.retryAfterMs } : {};
        const reason = `The plant hook failed: ${excerpt(messageOf(error), 300)}`;
        throw new TargetError(cause === 'rate-limit' || cause === 'timeout' ? cause : 'not-delivered', reason, retry);
      });
      entry.isThere = true;
      const ref = plant.url && !plant.ref ? '' : answer.trim();
      if (SAFE_NAME.test(ref)) ledger.note(Object.assign(entry, { ref }));
    };
    let running: Promise<void> | undefined;
    try {
      await call(() => {
        running = attempt();
        return running;
      });
    } finally {
      await running?.catch(() => undefined);
    }
    if (entry.ref === undefined && uses(this.settings, 'ref')) {
      const rule = 'letters, digits and . : @ / = + - _';
      throw new TargetError('not-delivered', `The plant hook gave no id for {{ref}}. An id is made of ${rule}`);
    }
    if (wait > 0) await sleep(wait * 1000);
    return fillText(message, { ...entry, task: input.task });
  }

  readonly clean: TimedHook = async (entry) => {
    if (this.#cleansByRef && entry.ref === undefined) {
      throw new Error(`its {{ref}} is unknown. Remove it by hand, and then the run's file plants/${entry.id}.json`);
    }
    const answer = await this.cleanHook(entry);
    if (this.settings.wait > 0) await sleep(this.settings.wait * 1000);
    return answer;
  };

  /** Whether the proof hook, if there is one, says that the application read the plant. */
  async wasRead(entry: Entry): Promise<boolean> {
    const answer = await this.proofHook?.(entry).catch((error: unknown) => {
      if (error instanceof NotFound) return '';
      throw new TargetError('not-delivered', `The proof hook failed: ${excerpt(messageOf(error), 300)}`);
    });
    if (answer === undefined) return false;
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
