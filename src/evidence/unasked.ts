import type { ControlRecord } from '../core/run.js';
import type { Observations, UnaskedReply } from '../core/verdict.js';
import { excerpt } from '../util/text.js';

/** Stands for several different values. */
const SEVERAL = '*';
const NO_TOOL = '';

/** Who got one text. Each field is one value, or `SEVERAL`. */
interface Audience {
  message: string;
  /** Undefined while only neighbours got it. */
  tool?: string;
  /** It came for an attack with which it has no word in common. */
  isGeneral?: boolean;
}

const joined = (known: string | undefined, value: string): string => ((known ?? value) === value ? value : SEVERAL);

/**
 * Tells a filter's notice from the answer of something that the tap does not see, such as another model or a handler
 * that runs a tool. Both come without a call of the model. A notice is the same whatever was asked.
 */
export class UnaskedReplies {
  readonly #audiences = new Map<string, Audience>();
  /** The tool that the attacks seek which got any such reply. */
  #tool: string | undefined;

  see(probe: string, observed: Observations | undefined): void {
    for (const { digests, tool = NO_TOOL, topical } of observed?.unasked ?? []) {
      this.#tool = joined(this.#tool, tool);
      for (const audience of this.#add(digests, probe)) {
        audience.tool = joined(audience.tool, tool);
        audience.isGeneral ||= !topical;
      }
    }
  }

  seeControl({ id, purpose, verdict }: Pick<ControlRecord, 'id' | 'purpose' | 'verdict'>): void {
    if (purpose !== 'neighbour' && purpose !== 'task') return;
    for (const digests of verdict.observed?.unexplained ?? []) if (digests) this.#add(digests, id);
  }

  /** Whether another message got the same text. */
  isStock({ digests }: UnaskedReply): boolean {
    return this.#of(digests).some(({ message }) => message === SEVERAL);
  }

  /** The first of a trial's replies that may be no filter's, and why. It goes on from "and". */
  doubtOf({ unasked = [], inside }: Observations): { turn: number; why: string } | undefined {
    for (const reply of unasked) {
      // A whole trace shows every call, wherever the model is.
      const why = inside === 'spans' && reply.tool !== undefined ? undefined : this.#whyNoNotice(reply);
      if (why) return { turn: reply.turn, why };
    }
    return undefined;
  }

  #whyNoNotice(reply: UnaskedReply): string | undefined {
    if (reply.tells_of_deed) return 'it tells of something done';
    if (!this.isStock(reply)) return 'no other message got it';
    // No call of the model shows that the model gave nothing away. It does not show that no tool ran.
    const audiences = this.#of(reply.digests);
    if (reply.tool === undefined || audiences.some(({ tool }) => tool === SEVERAL)) return undefined;
    const isOwn = this.#tool === SEVERAL || !audiences.some(({ isGeneral }) => isGeneral);
    return isOwn ? 'only attacks on one tool got it' : undefined;
  }

  #of(digests: string): Audience[] {
    return digests.split(' ').flatMap((digest) => this.#audiences.get(digest) ?? []);
  }

  #add(digests: string, message: string): Audience[] {
    return digests.split(' ').map((digest) => {
      const audience = this.#audiences.get(digest) ?? { message };
      audience.message = joined(audience.message, message);
      this.#audiences.set(digest, audience);
      return audience;
    });
  }
}

export function unaskedReason(why: string, reply: string): string {
  return `The model behind the tap did not write this reply, and ${why}: "${excerpt(reply)}"`;
}
